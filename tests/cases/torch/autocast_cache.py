# The graph reads autocast's cached half-precision weight, which is dropped when the autocast block ends.
# expect: stale-address
import torch
from case import BUG, run, warm_up


def main():
    layer = torch.nn.Linear(256, 256, bias=False, device="cuda")
    x = torch.ones(64, 256, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.autocast("cuda", dtype=torch.half, cache_enabled=BUG):  # cause
        warm_up(lambda: layer(x))
        with torch.cuda.graph(graph):
            y = layer(x).detach()
    torch.nn.init.ones_(layer.weight)
    graph.replay()
    return y[0, 0].item() == 256


run(main)
