# torch.compile's own graph normalises each row, and a late batch has a row of zeros.
# expect: nan-in-replay
# flags: --probe values
# env: TORCHINDUCTOR_COMPILE_THREADS=1
import torch
from case import BUG, run


@torch.compile(mode="reduce-overhead")  # cause
def normalise(x):
    return x / (x.square().sum(1, keepdim=True).sqrt() + (0 if BUG else 1e-6))  # cause


def main():
    right = True
    for number in range(8):
        x = torch.ones(4, 64, device="cuda")
        x[2].fill_(0 if number == 6 else 1)
        right &= normalise(x).cpu().isfinite().all().item()
    return right


run(main)
