# With graphs, one Triton kernel does the work of three operators, and it takes the step's gain by value.
# expect: replay-diverges or frozen-control-flow
# needs: reference
import torch
import triton
import triton.language as tl
from case import BUG, EAGER, graphed, run

ROWS, WIDTH = 8, 64


@triton.jit
def fused_gate(x, gate, gains, out, gain, BY_VALUE: tl.constexpr, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    gated = tl.load(x + at) * tl.sigmoid(tl.load(gate + at))
    if BY_VALUE:
        tl.store(out + at, gated * gain)
    else:
        tl.store(out + at, gated * tl.load(gains))


def main():
    torch.manual_seed(0)
    x, gate, out = (torch.zeros(ROWS, WIDTH, device="cuda") for _ in range(3))
    gains, gain, right = torch.ones(1, device="cuda"), 1.0, True

    def gated():
        if EAGER:
            return x * gate.sigmoid() * gain  # cause
        fused_gate[(ROWS,)](x, gate, gains, out, gain, BUG, WIDTH)  # cause
        return out

    step = graphed(gated)
    for gain in (1.0, 1.0, 0.5, 0.25):
        a, b = torch.randn(2, ROWS, WIDTH)
        x.copy_(a)
        gate.copy_(b)
        gains.fill_(gain)
        right &= torch.allclose(step().sum(1).cpu(), (a * b.sigmoid() * gain).sum(1), atol=1e-3)
    return right


run(main)
