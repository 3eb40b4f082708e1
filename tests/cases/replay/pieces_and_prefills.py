# Layers are graphs, with eager attention between them. Long requests run without graphs.
# needs: reference
import torch
from case import graphed, run


def main():
    torch.manual_seed(0)
    weights, right = torch.randn(3, 32, 32) / 6, True
    on_device, inputs = weights.cuda(), torch.zeros(3, 4, 32, device="cuda")
    pieces = [graphed(lambda layer=layer: (inputs[layer] @ on_device[layer]).tanh()) for layer in range(3)]
    for rows in (9, 4, 4, 12, 4):
        wanted = torch.randn(rows, 32)
        x = wanted.cuda()
        for layer in range(3):
            if rows == 4:
                inputs[layer].copy_(x)
            x = (pieces[layer]() if rows == 4 else (x @ on_device[layer]).tanh()).cumsum(0)
            wanted = (wanted @ weights[layer]).tanh().cumsum(0)
        right &= torch.allclose(x.cpu(), wanted, atol=1e-3)
    return right


run(main)
