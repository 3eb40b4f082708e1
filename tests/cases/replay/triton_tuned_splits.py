# A tuned Triton kernel sums each row in splits. The graph always has the most splits, and eager mode only those it needs.
# needs: reference
import torch
import triton
import triton.language as tl
from case import EAGER, graphed, run

ROWS, WIDTH, SPLIT = 4, 512, 64


def try_briefly(call, quantiles):
    for _ in range(3):
        call()
    return [1.0] * len(quantiles)


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (1, 2)], key=[], do_bench=try_briefly)
@triton.jit
def sum_split(values, lengths, partial, splits, WIDTH: tl.constexpr, SPLIT: tl.constexpr):
    row, split = tl.program_id(0), tl.program_id(1)
    at = split * SPLIT + tl.arange(0, SPLIT)
    live = tl.load(values + row * WIDTH + at, mask=at < tl.load(lengths + row), other=0.0)
    tl.store(partial + row * splits + split, tl.sum(live))


def pool(values, lengths, splits):
    partial = torch.empty(ROWS, splits, device="cuda")
    sum_split[(ROWS, splits)](values, lengths, partial, splits, WIDTH=WIDTH, SPLIT=SPLIT)
    return partial.sum(1) / lengths


def main():
    torch.manual_seed(0)
    values, lengths = torch.zeros(ROWS, WIDTH, device="cuda"), torch.ones(ROWS, dtype=torch.long, device="cuda")
    longest, right = WIDTH, True
    step = graphed(lambda: pool(values, lengths, triton.cdiv(longest if EAGER else WIDTH, SPLIT)))
    for longest in (100, 500, 150, 300):
        batch, host_lengths = torch.rand(ROWS, WIDTH), torch.tensor([longest, 7, longest - 9, 70])
        values.copy_(batch)
        lengths.copy_(host_lengths)
        wanted = (batch * (torch.arange(WIDTH) < host_lengths[:, None])).sum(1) / host_lengths
        right &= torch.allclose(step().cpu(), wanted, atol=1e-4)
    return right


run(main)
