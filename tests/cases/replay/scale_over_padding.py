# A quantiser takes its scale over the whole batch, and the padding still holds an earlier, larger one.
# expect: replay-diverges
# says: padded
# needs: reference
import torch
from case import BUG, graphed, run


def normalise(x):
    scale = x.abs().amax((0, 1), keepdim=True)  # cause
    return x / scale


def main():
    torch.manual_seed(0)
    x, rows, right = torch.zeros(8, 32, device="cuda"), 8, True
    step = graphed(lambda: normalise(x[:rows]))
    for rows in (8, 5, 3):
        batch = torch.randn(rows, 32) * rows**2
        x[:rows].copy_(batch)
        if not BUG:
            x[rows:].zero_()
        right &= torch.allclose(step()[:rows].cpu(), normalise(batch), atol=1e-5)
    return right


run(main)
