# usage: no_graph_in_the_end.py skipped|raised
# Two ways in which a program captures something, and yet runs eagerly.
import sys

import torch


@torch.compile(mode="reduce-overhead")
def count(x, calls):
    calls.add_(1)  # An input that changes makes torch.compile do without graphs.
    return x * 2


def shifted(x):
    doubled = x * 2
    return doubled + torch.arange(64).cuda()  # raises


x = torch.ones(64, device="cuda")
if sys.argv[1] == "skipped":
    calls = torch.zeros(1, device="cuda")
    for _ in range(4):
        count(x, calls)
else:
    shifted(x)
    graph = torch.cuda.CUDAGraph()
    try:
        with torch.cuda.graph(graph):
            y = shifted(x)
        graph.replay()
    except RuntimeError:
        y = shifted(x)
torch.cuda.synchronize()
