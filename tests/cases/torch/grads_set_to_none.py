# A mixed-precision backward pass accumulates into gradients that zero_grad() then releases.
# expect: stale-address
import torch
from case import BUG, run, warm_up


def main():
    layer = torch.nn.Linear(64, 64, device="cuda")
    x = torch.ones(32, 64, device="cuda")

    def accumulate():
        with torch.autocast("cuda", dtype=torch.bfloat16, cache_enabled=False):
            loss = layer(x).sum()
        loss.backward()

    warm_up(accumulate)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        accumulate()
    layer.zero_grad(set_to_none=BUG)  # cause
    for _ in range(2):
        graph.replay()
    return layer.bias.grad is not None and layer.bias.grad[0].item() == 64


run(main)
