# A benchmark replays one input, while the line that made it goes on making batches for eager work.
import torch
from case import graphed, run


def load(batch):
    return batch.cuda()


def main():
    torch.manual_seed(0)
    batches, right = torch.randn(6, 8, 32), True
    x = load(batches[0])
    step = graphed(lambda: x.tanh())
    for batch in batches:
        served = load(batch).sigmoid()
        right &= torch.allclose(step().cpu(), batches[0].tanh(), atol=1e-5)
        right &= torch.allclose(served.cpu(), batch.sigmoid(), atol=1e-5)
    return right


run(main)
