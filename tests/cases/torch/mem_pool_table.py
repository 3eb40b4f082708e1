# A table in the user's own MemPool is replaced: unlike a graph's private pool, that pool hands the block out again.
# expect: stale-address
import torch
from case import BUG, run


def main():
    torch.cuda.init()
    pool = torch.cuda.MemPool()
    with torch.cuda.use_mem_pool(pool):
        table = torch.ones(1024, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = table * 2
    with torch.cuda.use_mem_pool(pool):
        if BUG:
            table = torch.full((1024,), 5.0, device="cuda")  # cause
        else:
            table.fill_(5)
        unrelated = torch.full((1024,), -1.0, device="cuda")
    graph.replay()
    right = y[0].item() == 10
    del table, unrelated  # Before their pool.
    return right


run(main)
