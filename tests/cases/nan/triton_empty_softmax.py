# A Triton softmax masks what lies past each row's length, and a finished request's length is zero.
# expect: nan-in-replay
# says: launch 2
# flags: --probe values
import torch
import triton
import triton.language as tl
from case import BUG, graphed, run


@triton.jit
def masked_softmax(scores, lengths, out):
    row, at = tl.program_id(0), tl.arange(0, 32)
    values = tl.where(at < tl.load(lengths + row), tl.load(scores + row * 32 + at), -float("inf"))
    weights = tl.exp(values - tl.max(values, 0))
    tl.store(out + row * 32 + at, weights / tl.sum(weights, 0))


def main():
    scores, out = torch.ones(4, 32, device="cuda"), torch.zeros(4, 32, device="cuda")
    lengths = torch.full((4,), 8, dtype=torch.int32, device="cuda")

    def attend():
        masked_softmax[(4,)](scores, lengths, out)  # cause
        return out.sum()

    step, right = graphed(attend), True
    for length in (8, 0 if BUG else 1):
        lengths[3:].fill_(length)
        right &= abs(step().item() - 4) < 1e-3
    return right


run(main)
