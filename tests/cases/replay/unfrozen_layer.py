# A layer is unfrozen after the capture, whose backward pass and update leave it out.
# expect: frozen-control-flow
# needs: reference
import copy

import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    twin = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.GELU(), torch.nn.Linear(64, 32))
    model, x = copy.deepcopy(twin).cuda(), torch.zeros(8, 32, device="cuda")

    def train(model, x):
        model.zero_grad()
        torch.nn.functional.mse_loss(model(x), x).backward()
        torch.optim.SGD(model.parameters(), 0.5).step()  # cause

    for one, batch in ((model, x), (twin, x.cpu())):
        one[0].requires_grad_(False)
        train(one, batch)
    step = graphed(lambda: train(model, x), warms_up=False)
    for number, batch in enumerate(torch.randn(5, 8, 32)):
        if number == 2:
            model.requires_grad_(True)
            twin.requires_grad_(True)
            step = step if BUG else graphed(lambda: train(model, x), warms_up=False)
        x.copy_(batch)
        step()
        train(twin, batch)
    return torch.allclose(model[0].weight.cpu(), twin[0].weight, atol=1e-4)


run(main)
