# torch.compile makes graphs of a forward and a backward pass, with an eager optimiser between the steps.
# needs: reference
# env: TORCHINDUCTOR_COMPILE_THREADS=1
import copy

import torch
from case import EAGER, run


def loss_of(model, x, y):
    return (model(x) - y).square().mean()


def train(model, find_loss, batches):
    optimizer, losses = torch.optim.SGD(model.parameters(), 0.05, momentum=0.9), []
    for x, y in batches:
        optimizer.zero_grad()
        loss = find_loss(model, x, y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return torch.tensor(losses)


def main():
    torch.manual_seed(0)
    twin = torch.nn.Sequential(torch.nn.Linear(32, 24), torch.nn.Tanh(), torch.nn.Linear(24, 4))
    batches = [(torch.randn(16, 32), torch.randn(16, 4)) for _ in range(6)]
    compiled = torch.compile(loss_of, mode=None if EAGER else "reduce-overhead")
    losses = train(copy.deepcopy(twin).cuda(), compiled, ((x.cuda(), y.cuda()) for x, y in batches))
    return torch.allclose(losses, train(twin, loss_of, batches), atol=1e-3)


run(main)
