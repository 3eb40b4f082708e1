# A step works out its split sizes in CPU tensors of its own, which only shape the graph.
import torch
from case import graphed, run


def main():
    torch.manual_seed(0)
    x, shares, right = torch.zeros(8, 32, device="cuda"), torch.tensor([1, 1, 2]), True

    def mix(rows):
        sizes = shares.clone().mul_(2)
        ends = torch.zeros(4, dtype=torch.long)
        ends[1:] += sizes.cumsum(0)
        torch.from_numpy(ends.numpy().copy()).add_(1)
        return torch.stack([part.sum(0) for part in rows.split(ends.diff().tolist())])

    step = graphed(lambda: mix(x))
    for batch in torch.randn(3, 8, 32):
        x.copy_(batch)
        right &= torch.allclose(step().cpu(), mix(batch), atol=1e-4)
    return right


run(main)
