# The warm-up leaves gradients, so the capture adds to them. Setting them to None afterwards clears nothing.
# expect: frozen-control-flow or replay-diverges
# needs: reference
import torch
from case import BUG, EAGER, graphed, run, warm_up


def main():
    torch.manual_seed(0)
    batches, x = torch.randn(4, 8, 32), torch.zeros(8, 32, device="cuda")
    weight = torch.ones(32, device="cuda", requires_grad=True)

    def backward():
        (x * weight).square().sum().backward()  # cause
        return weight.grad * 2

    if not EAGER:
        warm_up(backward)
    if not BUG:
        weight.grad = None
    step, _kept, right = graphed(backward, warms_up=False), weight.grad, True
    for batch in batches:
        weight.grad = None
        x.copy_(batch)
        right &= torch.allclose(step().cpu(), 4 * batch.square().sum(0), atol=1e-3)
    return right


run(main)
