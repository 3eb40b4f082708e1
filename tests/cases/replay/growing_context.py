# Attention slices its keys to the present length, and the graph keeps the slice of its capture.
# expect: frozen-argument
# needs: reference
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    host_keys, right, length = torch.randn(16, 32), True, 4
    keys, on_device = host_keys.cuda(), torch.full((1,), length, device="cuda")

    def pool():
        if BUG:
            return keys[:length].sum(0)  # cause
        return (keys * (torch.arange(16, device="cuda") < on_device)[:, None]).sum(0)

    step = graphed(pool)
    for length in range(4, 9):
        on_device.fill_(length)
        right &= torch.allclose(step().cpu(), host_keys[:length].sum(0), atol=1e-4)
    return right


run(main)
