# A variance in half precision overflows in a late step, and its two infinities cancel to NaN.
# expect: nan-in-replay
# says: launch 40; infinities
# flags: --probe values
import torch
from case import BUG, graphed, run


def main():
    x = torch.ones(4, 32, dtype=torch.half if BUG else torch.float, device="cuda")

    def variance():
        mean, squares = x.mean(1), (x * x).mean(1)
        return squares - mean * mean  # cause

    step, right = graphed(variance), True
    for number in range(1, 41):
        x[2].fill_(300 if number == 40 else number)
        right &= step().cpu().isfinite().all().item()
    return right


run(main)
