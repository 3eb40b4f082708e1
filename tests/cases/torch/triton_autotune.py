# The warm-up used another size, so Triton's autotuner benchmarks, and synchronises, inside the capture.
# expect: illegal-call-in-capture
from functools import partial

import torch
import triton
import triton.language as tl
import triton.testing
from case import BUG, run


@triton.autotune(
    configs=[triton.Config({}, num_warps=2), triton.Config({}, num_warps=4)],
    key=["size"],
    do_bench=partial(triton.testing.do_bench, warmup=1, rep=1),
)
@triton.jit
def double(source, target, size, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = offsets < size
    tl.store(target + offsets, tl.load(source + offsets, mask=inside) * 2, mask=inside)


def main():
    x = torch.ones(4096, device="cuda")
    y = torch.empty_like(x)
    double[(16,)](x, y, 1024 if BUG else 4096, BLOCK=256)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        double[(16,)](x, y, 4096, BLOCK=256)  # cause
    x.fill_(5)
    graph.replay()
    return y[-1].item() == 10


run(main)
