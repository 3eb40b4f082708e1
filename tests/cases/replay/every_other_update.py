# Updates are applied at every second step, but the graph was captured in one that applies none.
# expect: frozen-control-flow
# needs: reference
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    batches = torch.randn(6, 4, 32)
    x, pending, weight = (torch.zeros(4, 32, device="cuda") for _ in range(3))

    def accumulate(applies):
        pending.add_(x)
        if applies:
            weight.sub_(pending, alpha=0.1)  # cause
            pending.zero_()  # cause
        return x + weight

    number = 0
    if BUG:
        steps = [graphed(lambda: accumulate(number % 2), warms_up=False)] * 2
    else:
        steps = [graphed(lambda applies=applies: accumulate(applies), warms_up=False) for applies in (0, 1)]
    for number, batch in enumerate(batches):
        x.copy_(batch)
        out = steps[number % 2]().cpu()
    return torch.allclose(out, batches[-1] - batches.sum(0) / 10, atol=1e-4)


run(main)
