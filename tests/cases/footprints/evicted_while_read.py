# A branch of the graph clears evicted slots of the cache, and the other branch still gathers one of them.
# expect: missing-edge
# flags: --probe footprints
import torch
from case import BUG, graphed, run


def main():
    cache, side = torch.ones(64, 32, device="cuda"), torch.cuda.Stream()
    evicted, wanted = torch.tensor([4, 9], device="cuda"), torch.tensor([1, 9 if BUG else 8], device="cuda")

    def step():
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            cache.index_fill_(0, evicted, 0)
        found = cache.index_select(0, wanted)  # cause
        torch.cuda.current_stream().wait_stream(side)
        return found

    return graphed(step)().sum().item() == 64


run(main)
