# The gradient of a square root is infinite at zero, and zero times that is NaN.
# expect: nan-in-replay
# says: gradient; launch 2
# flags: --probe values
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    model, x = torch.nn.Embedding(4, 8).cuda(), torch.ones(4, 8, device="cuda")

    def train():
        model.zero_grad()
        gaps = model.weight - x
        squares = gaps * gaps  # cause
        (squares.sum(1) + (0 if BUG else 1e-8)).sqrt().sum().backward()
        return model.weight.grad

    step = graphed(train)
    right = step().cpu().isfinite().all()
    x[1].copy_(model.weight.detach()[1])
    return right and step().cpu().isfinite().all()


run(main)
