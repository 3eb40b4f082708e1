# make_graphed_callables: two modules' forward and backward graphs in one pool, with eager work between them.
import copy

import torch


def block():
    return torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.Tanh()).cuda()


def train(first, second, batches):
    parameters = [*first.parameters(), *second.parameters()]
    for batch in batches:
        second(first(batch) * 2).square().mean().backward()
        with torch.no_grad():
            for parameter in parameters:
                parameter.sub_(parameter.grad, alpha=0.1)
                parameter.grad = None
    return parameters


modules = block(), block()
batches = torch.randn(4, 32, 64, device="cuda")
expected = train(*copy.deepcopy(modules), batches)
samples = (torch.randn(32, 64, device="cuda"),), (torch.randn(32, 64, device="cuda", requires_grad=True),)
trained = train(*torch.cuda.make_graphed_callables(modules, samples), batches)
right = all(torch.allclose(a, b, atol=1e-4) for a, b in zip(trained, expected, strict=True))
print("outcome:", "right" if right else "wrong")
