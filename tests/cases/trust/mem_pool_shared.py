# A graph captures into a MemPool that eager work goes on allocating from, and gets its temporary's block.
# expect: stale-address
import torch
from case import BUG, run


def main():
    x = torch.ones(1024, device="cuda")
    pool, other, stream = torch.cuda.MemPool(), torch.cuda.MemPool(), torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, pool=pool.id, stream=stream):  # cause
        y = (x + 1) * 3
    with torch.cuda.stream(stream), torch.cuda.use_mem_pool(pool if BUG else other):
        bystander = torch.zeros(1024, device="cuda")
    torch.cuda.synchronize()
    graph.replay()
    right = y[0].item() == 6 and bystander[0].item() == 0
    del graph, y, bystander  # Before their pools.
    return right


run(main)
