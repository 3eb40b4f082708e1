# A piecewise server interleaves two batch sizes, whose weakly held activations share one block of the pool.
# expect: pool-overwrite
from types import SimpleNamespace

import torch
from case import BUG, run


def weak_ref(tensor):
    """The same memory without owning it, so that later captures may reuse the block."""
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=tensor.__cuda_array_interface__), device="cuda")


def capture(x, result, pool):
    head, tail = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(head, pool=pool):
        hidden = x * 2
    hidden = weak_ref(hidden)
    with torch.cuda.graph(tail, pool=pool):
        torch.add(hidden, 1, out=result)
    return head, tail


def main():
    pool = torch.cuda.graph_pool_handle()
    large, small = torch.full((1024,), 1.0, device="cuda"), torch.full((256,), 5.0, device="cuda")
    large_result, small_result = torch.empty_like(large), torch.empty_like(small)
    large_head, large_tail = capture(large, large_result, pool)
    small_head, small_tail = capture(small, small_result, pool)
    large_head.replay()
    if BUG:
        small_head.replay()  # cause
        large_tail.replay()
    else:
        large_tail.replay()
        small_head.replay()
    small_tail.replay()
    return large_result[0].item() == 3 and small_result[0].item() == 11


run(main)
