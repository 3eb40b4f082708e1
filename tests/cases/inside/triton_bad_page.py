# A Triton kernel follows a page table, and a request's page is far past the cache.
# expect: replay-fault
# flags: --probe progress
# says: launch 2; `pages`; aten::fill_
import torch
import triton
import triton.language as tl
from case import BUG, run


@triton.jit
def read_page(cache, pages, out):
    at = tl.arange(0, 256)
    tl.store(out + at, tl.load(cache + tl.load(pages) * 256 + at))


def main():
    cache, out = torch.ones(4, 256, device="cuda"), torch.zeros(256, device="cuda")
    pages = torch.zeros(1, dtype=torch.long, device="cuda")
    read_page[(1,)](cache, pages, out)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        cache.mul_(2)
        read_page[(1,)](cache, pages, out)  # cause
        out.add_(1)
    for page in (1, 1 << 34 if BUG else 3):
        pages.fill_(page)
        graph.replay()
    return out[0].item() == 5


run(main)
