# A server stages two inputs, replays, and clears one staging buffer before it has waited for the sampled tokens.
# expect: host-race
import torch
from case import BUG, graphed, run


def main():
    names = ("tokens", "positions")
    staged = {name: torch.zeros(8, dtype=torch.long, pin_memory=True) for name in names}
    inputs = {name: torch.zeros(8, dtype=torch.long, device="cuda") for name in names}
    sampled = torch.zeros(8, dtype=torch.long, pin_memory=True)
    step, right = graphed(lambda: inputs["tokens"] + inputs["positions"]), True
    for number in range(1, 6):
        torch.cuda._sleep(5_000_000)  # The GPU is still busy with earlier work.
        for name in names:
            staged[name][:4] = number
            inputs[name][:4].copy_(staged[name][:4], non_blocking=True)  # cause
        out = step()
        if BUG:
            staged["tokens"].zero_()
        sampled[:4].copy_(out[:4], non_blocking=True)
        right &= out[0].item() == 2 * number and sampled[3].item() == 2 * number
        staged["tokens"].zero_()
    return right


run(main)
