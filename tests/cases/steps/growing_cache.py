# A cache that grows by concatenation. The attention behind it only inherits the new length.
# expect: capture-obstacle
# flags: --step decode
# causes: all
import torch
from case import BUG, ported, run


def main():
    torch.manual_seed(0)
    keys, key = torch.randn(8, 16, device="cuda"), torch.zeros(1, 16, device="cuda")
    slots, at = torch.arange(16, device="cuda"), torch.zeros(1, dtype=torch.long, device="cuda")
    state = {"cache": torch.zeros(1 if BUG else 16, 16, device="cuda")}

    def decode():
        if BUG:
            state["cache"] = torch.cat([state["cache"], key])  # cause
            scores = key @ state["cache"].T
        else:
            state["cache"].index_copy_(0, at.add_(1), key)
            scores = (key @ state["cache"].T).masked_fill(slots > at, -torch.inf)
        return (scores / 16).softmax(-1) @ state["cache"]

    step = ported(decode)
    at.zero_()
    for row in keys:
        key.copy_(row)
        out = step()
    every = torch.cat([torch.zeros(1, 16, device="cuda"), keys])
    return torch.allclose(out.cpu(), ((key @ every.T / 16).softmax(-1) @ every).cpu(), atol=1e-2)


run(main)
