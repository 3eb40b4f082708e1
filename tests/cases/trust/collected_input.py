# An input is kept alive only by a cycle, which the garbage collector breaks.
# expect: stale-address
# says: garbage collector
import gc

import torch
from case import BUG, run


def main():
    holder = [torch.ones(1024, device="cuda")]
    holder.append(holder)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = holder[0] * 2
    if BUG:
        del holder
    gc.collect()  # cause
    unrelated = torch.zeros(1024, device="cuda")
    graph.replay()
    return y[0].item() == 2 + unrelated[0].item()


run(main)
