# An empty request masks its whole row, whose softmax is then NaN.
# expect: nan-in-replay
# says: launch 3; row 1
# flags: --probe values
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    scores, lengths = torch.randn(4, 16).cuda(), torch.ones(4, 1, dtype=torch.long, device="cuda")

    def attend():
        hidden = torch.arange(16, device="cuda") >= lengths
        masked = scores.masked_fill(hidden, -torch.inf if BUG else -1e30)
        weights = masked.softmax(-1)  # cause
        return weights * 2

    step, right = graphed(attend), True
    for batch in ([3, 9, 1, 4], [2, 2, 7, 16], [5, 0, 3, 3]):
        lengths.copy_(torch.tensor(batch)[:, None])
        right &= step().cpu().isfinite().all().item()
    return right


run(main)
