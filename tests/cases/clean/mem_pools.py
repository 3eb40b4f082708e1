# Weights live in one MemPool beside short-lived tensors, and two graphs capture into another.
import torch

torch.cuda.init()
weight_pool, graph_pool = torch.cuda.MemPool(), torch.cuda.MemPool()
with torch.cuda.use_mem_pool(weight_pool):
    weight = torch.ones(1024, device="cuda")
    neighbour = torch.ones(1024, device="cuda")
first, second = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
with torch.cuda.graph(first, pool=graph_pool.id):
    hidden = weight * 2 + 1
with torch.cuda.graph(second, pool=graph_pool.id):
    y = hidden * 3 + weight
right = True
for value in range(4):
    with torch.cuda.use_mem_pool(weight_pool):
        neighbour = torch.full((1024,), float(value), device="cuda")
    weight.copy_(neighbour)
    first.replay()
    second.replay()
    right &= y[0].item() == 7 * value + 3
# A MemPool must outlive the graphs that use it.
del first, second, hidden, y, weight, neighbour
del weight_pool, graph_pool
print("outcome:", "right" if right else "wrong")
