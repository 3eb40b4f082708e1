# The loop binds its name to each new batch, while the graph goes on reading the first.
# expect: unrefreshed-input
import torch
from case import BUG, graphed, run


def load(batch):
    return batch.cuda()  # cause


def main():
    torch.manual_seed(0)
    batches, right = torch.randn(6, 8, 32), True
    x = _first = load(batches[0])
    step = graphed(lambda: x.tanh())
    for batch in batches:
        x = load(batch) if BUG else x.copy_(load(batch))
        right &= torch.allclose(step().cpu(), batch.tanh(), atol=1e-5)
    return right


run(main)
