# Offloaded weights are prefetched on a side stream, which is joined only after the layer that reads them.
# expect: missing-edge
import torch
from case import BUG, run


def main():
    x = torch.ones(1 << 22, device="cuda")
    weight = torch.zeros(1 << 22, device="cuda")
    offloaded = torch.full((1 << 22,), 5.0).pin_memory()
    prefetch = torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        compute = torch.cuda.current_stream()
        prefetch.wait_stream(compute)
        with torch.cuda.stream(prefetch):
            weight.copy_(offloaded, non_blocking=True)
        if not BUG:
            compute.wait_stream(prefetch)
        y = x * weight  # cause
        compute.wait_stream(prefetch)
    graph.replay()
    return y[-1].item() == 5


run(main)
