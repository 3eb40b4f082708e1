# The position at which a step writes to its cache is a Python int, so every replay writes to the first row.
# expect: frozen-argument
# needs: reference
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    keys, cache = torch.randn(5, 1, 64), torch.zeros(8, 64, device="cuda")
    key, on_device = torch.zeros(1, 64, device="cuda"), torch.zeros(1, dtype=torch.long, device="cuda")
    position = 0

    def attend():
        if BUG:
            torch.tanh(key, out=cache[position : position + 1])  # cause
        else:
            cache.index_copy_(0, on_device, key.tanh())
        return cache.sum(0)

    step = graphed(attend, warms_up=False)
    for position in range(len(keys)):
        key.copy_(keys[position])
        on_device.fill_(position)
        total = step().cpu()
    return torch.allclose(total, keys.tanh().sum(0)[0], atol=1e-4)


run(main)
