# A kernel finds each adapter's weights through a table of addresses. One adapter is swapped, and the table is not.
# expect: stale-address
# says: loads that address
# flags: --probe footprints
import torch
import triton
import triton.language as tl
from case import BUG, graphed, run


@triton.jit
def add_adapters(table, out, BLOCK: tl.constexpr):
    weights = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(out + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), tl.load(weights + tl.arange(0, BLOCK)))


def main():
    adapters = [torch.full((256,), float(number), device="cuda") for number in range(3)]
    table = torch.tensor([weights.data_ptr() for weights in adapters], device="cuda")
    out = torch.zeros(3, 256, device="cuda")
    step = graphed(lambda: add_adapters[(3,)](table, out, 256))
    step()
    adapters[1] = torch.full((256,), 7.0, device="cuda")  # cause
    if not BUG:
        table[1] = adapters[1].data_ptr()
    step()
    return out[1, 0].item() == 7


run(main)
