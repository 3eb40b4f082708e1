# Each graph is replayed on dummy inputs right after its capture, and nobody looks at the result.
# needs: reference
import torch
from case import EAGER, graphed, run


def main():
    torch.manual_seed(0)
    host_weight, right = torch.randn(32, 32) / 6, True
    weight, x = host_weight.cuda(), torch.ones(8, 32, device="cuda")
    step = graphed(lambda: (x @ weight).relu() + x)
    for _ in range(0 if EAGER else 2):
        step()
    for batch in torch.randn(4, 8, 32):
        x.copy_(batch)
        right &= torch.allclose(step().cpu(), (batch @ host_weight).relu() + batch, atol=1e-4)
    return right


run(main)
