# One count goes back to the host. The slice that it cuts, and the work on that, are no obstacles of their own.
# expect: capture-obstacle
# flags: --step mean_of_nucleus
# causes: all
import torch
from case import BUG, ported, run


def main():
    torch.manual_seed(0)
    batches, logits = torch.randn(8, 256) * torch.rand(8, 1) * 4, torch.zeros(256, device="cuda")

    def mean_of_nucleus():
        chances = logits.softmax(0).sort(descending=True).values
        is_kept = chances.cumsum(0) - chances < 0.9
        if not BUG:
            return (chances * is_kept).sum() / is_kept.sum()
        count = int(is_kept.sum())  # cause
        kept = chances[:count] * 2
        return kept.sum() / count / 2

    step, is_right = ported(mean_of_nucleus), True
    for batch in batches:
        logits.copy_(batch)
        chances = batch.softmax(0).sort(descending=True).values
        is_right &= abs(step().item() / chances[chances.cumsum(0) - chances < 0.9].mean().item() - 1) < 0.1
    return is_right


run(main)
