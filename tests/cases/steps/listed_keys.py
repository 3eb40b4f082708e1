# Each call appends its key to a list, and stacks them all.
# expect: capture-obstacle
# flags: --step decode
# says: tensors, and then
import torch
from case import BUG, ported, run


def main():
    key, kept, total = torch.ones(16, device="cuda"), [], torch.zeros(16, device="cuda")

    def decode():
        if not BUG:
            return total.add_(key * 2) / 8
        kept.append(key * 2)
        return torch.stack(kept).sum(0) / 8  # cause

    step = ported(decode)
    total.zero_()
    for _ in range(8):
        mean = step()
    return mean[0].item() == 2


run(main)
