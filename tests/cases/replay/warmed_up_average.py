# The warm-up's dummy batches go into a running average, and stay there.
# expect: replay-diverges
# needs: reference
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    x, average, wanted, right = torch.ones(8, 32, device="cuda"), torch.zeros(32, device="cuda"), torch.zeros(32), True

    def centre():
        average.lerp_(x.mean(0), 0.1)  # cause
        return x - average

    step = graphed(centre)
    if not BUG:
        average.zero_()
    for batch in torch.randn(3, 8, 32):
        x.copy_(batch)
        right &= torch.allclose(step().cpu(), batch - wanted.lerp_(batch.mean(0), 0.1), atol=1e-5)
    return right


run(main)
