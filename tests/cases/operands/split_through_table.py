# One of an operator's outputs is replaced. Its kernel finds them in a table in device memory, not among its arguments.
# expect: stale-address
# says: aten::split_with_sizes_copy
import torch
from case import BUG, run


def main():
    whole = torch.ones(3, 256, device="cuda")
    parts = [torch.zeros(1, 256, device="cuda") for _ in range(3)]
    torch.split_with_sizes_copy(whole, [1, 1, 1], out=parts)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        torch.split_with_sizes_copy(whole, [1, 1, 1], out=parts)
    if BUG:
        parts[1] = torch.zeros(1, 256, device="cuda")  # cause
    else:
        parts[1].zero_()
    graph.replay()
    return parts[1][0, 0].item() == 1


run(main)
