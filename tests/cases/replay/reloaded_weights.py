# New weights are copied into the captured ones between requests, while eager mode replaces them.
# needs: reference
import torch
from case import EAGER, graphed, run


def main():
    torch.manual_seed(0)
    x, weight, right = torch.zeros(4, 32, device="cuda"), torch.zeros(32, 32, device="cuda"), True
    step = graphed(lambda: x @ weight)
    for batch, fresh in zip(torch.randn(4, 4, 32), torch.randn(4, 32, 32), strict=True):
        weight = fresh.cuda() if EAGER else weight.copy_(fresh)
        x.copy_(batch)
        right &= torch.allclose(step().cpu(), batch @ fresh, atol=1e-3)
    return right


run(main)
