# With graphs, a batch goes through one graph in two halves, whose gradients add up. Eager mode takes it whole.
# needs: reference
import copy

import torch
from case import EAGER, graphed, run

ROWS, HALF = 16, 8


def add_gradients(model, x, y):
    ((model(x) - y).square().sum() / ROWS).backward()


def main():
    torch.manual_seed(0)
    twin = torch.nn.Sequential(torch.nn.Linear(32, 24), torch.nn.Tanh(), torch.nn.Linear(24, 4))
    model = copy.deepcopy(twin).cuda()
    optimizer, host_optimizer = (torch.optim.SGD(one.parameters(), 0.05) for one in (model, twin))
    if not EAGER:
        static_x, static_y = torch.zeros(HALF, 32, device="cuda"), torch.zeros(HALF, 4, device="cuda")
        step = graphed(lambda: add_gradients(model, static_x, static_y))
    for _ in range(4):
        x, y = torch.randn(ROWS, 32), torch.randn(ROWS, 4)
        on_device = x.cuda(), y.cuda()
        optimizer.zero_grad(set_to_none=False)
        if EAGER:
            add_gradients(model, *on_device)
        else:
            for begin in (0, HALF):
                static_x.copy_(on_device[0][begin : begin + HALF])
                static_y.copy_(on_device[1][begin : begin + HALF])
                step()
        optimizer.step()
        host_optimizer.zero_grad()
        add_gradients(twin, x, y)
        host_optimizer.step()
    return all(torch.allclose(a.cpu(), b, atol=1e-4) for a, b in zip(model.parameters(), twin.parameters(), strict=True))


run(main)
