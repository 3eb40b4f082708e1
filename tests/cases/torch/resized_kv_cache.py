# resize_() keeps the tensor but moves its storage, and the decode graph goes on writing to the old one.
# expect: stale-address
# env: PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync
import torch
from case import BUG, run


def main():
    cache = torch.zeros(16 if BUG else 64, 128, device="cuda")
    key = torch.ones(1, 128, device="cuda")
    position = torch.zeros(1, dtype=torch.long, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        cache.index_copy_(0, position, key)
        position.add_(1)
    graph.replay()
    cache.resize_(64, 128)  # cause
    graph.replay()
    return cache[1, 0].item() == 1


run(main)
