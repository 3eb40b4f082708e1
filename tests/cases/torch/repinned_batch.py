# Each batch is pinned afresh, as a data loader does, while the captured upload reads the first one.
# expect: stale-host-address
import torch
from case import BUG, run


def main():
    x = torch.zeros(1024, device="cuda")
    staging = torch.ones(1024).pin_memory()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x.copy_(staging, non_blocking=True)
        y = x * 2
    graph.replay()
    torch.cuda.synchronize()
    batch = torch.full((1024,), 5.0)
    if BUG:
        staging = batch.pin_memory()  # cause
    else:
        staging.copy_(batch)
    graph.replay()
    return y[0].item() == 10


run(main)
