# The host counts the calls in a CPU tensor, anneals a number, and takes a branch in every other call.
# expect: capture-obstacle
# flags: --step update
# causes: all
import torch
from case import BUG, ported, run


def main():
    total, count = torch.zeros(8, device="cuda"), torch.zeros((), device="cpu" if BUG else "cuda")
    one, schedule = torch.ones(8, device="cuda"), {"rate": 1.0, "calls": 0}

    def update():
        count.add_(1)  # cause
        if BUG:
            total.add_(one, alpha=schedule["rate"])  # cause
            if schedule["calls"] % 2:
                total.neg_()  # cause
        else:
            total.add_(one * 0.5 ** (count - 1))
            total.copy_(torch.where(count % 2 == 0, -total, total))

    step, expected = ported(update), 0.0
    total.zero_(), count.zero_()
    for number in range(8):
        schedule.update(rate=0.5**number, calls=number)
        step()
        expected = (expected + 0.5**number) * (-1 if number % 2 else 1)
    return abs(total[0].item() - expected) < 1e-4


run(main)
