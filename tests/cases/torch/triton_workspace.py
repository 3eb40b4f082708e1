# A Triton kernel's shared workspace is regrown by a long eager request after a short one was captured.
# expect: stale-address
import torch
import triton
import triton.language as tl
from case import BUG, run

BLOCK = 256


@triton.jit
def partial_sums(source, partials, BLOCK: tl.constexpr):
    block = tl.program_id(0)
    tl.store(partials + block, tl.sum(tl.load(source + block * BLOCK + tl.arange(0, BLOCK))))


class SplitSum:
    def __init__(self, splits):
        self.workspace = torch.empty(splits, device="cuda")

    def __call__(self, x):
        splits = len(x) // BLOCK
        if splits > len(self.workspace):
            self.workspace = torch.empty(splits, device="cuda")  # cause
        partial_sums[(splits,)](x, self.workspace, BLOCK)
        return self.workspace[:splits].sum()


def main():
    split_sum = SplitSum(4 if BUG else 256)
    x = torch.ones(4 * BLOCK, device="cuda")
    split_sum(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total = split_sum(x)
    split_sum(torch.ones(256 * BLOCK, device="cuda"))
    unrelated = [torch.zeros(4, device="cuda") for _ in range(4)]
    graph.replay()
    return total.item() == 4 * BLOCK and not torch.cat(unrelated).any().item()


run(main)
