# A padded row has the page -1, which the kernel does not skip. It writes before the cache, into another tensor.
# expect: buffer-overrun
# says: `cache`
# flags: --probe footprints
import torch
import triton
import triton.language as tl
from case import BUG, graphed, run


@triton.jit
def store_pages(cache, pages, SKIPS_PADDING: tl.constexpr, PAGE: tl.constexpr):
    page = tl.load(pages + tl.program_id(0))
    tl.store(cache + page * PAGE + tl.arange(0, PAGE), 1.0, mask=(page >= 0) | (not SKIPS_PADDING))


def main():
    bias, cache = torch.zeros(512, device="cuda"), torch.zeros(8, 256, device="cuda")
    pages = torch.tensor([3, 5], device="cuda")
    step = graphed(lambda: store_pages[(2,)](cache, pages, not BUG, 256))  # cause
    pages[1] = -1
    step()
    return bias.sum().item() == 0 and cache[3, 0].item() == 1


run(main)
