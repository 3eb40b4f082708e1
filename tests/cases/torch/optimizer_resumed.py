# Resuming from a checkpoint replaces the optimizer's moments, and the captured step keeps the old ones.
# expect: stale-address
import copy

import torch
from case import BUG, run, warm_up


def main():
    weight = torch.ones(1024, device="cuda", requires_grad=True)
    weight.grad = torch.ones_like(weight)
    optimizer = torch.optim.Adam([weight], fused=True, capturable=True)
    warm_up(optimizer.step)
    checkpoint = copy.deepcopy(optimizer.state_dict())
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        optimizer.step()
    graph.replay()
    if BUG:
        optimizer.load_state_dict(checkpoint)  # cause
    else:
        for name, saved in checkpoint["state"][0].items():
            optimizer.state[weight][name].copy_(saved)
    graph.replay()
    return optimizer.state[weight]["step"].item() == 4


run(main)
