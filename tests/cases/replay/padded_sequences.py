# Sequences are padded in their second dimension, and the pooling counts on a mask that only ever grows.
# expect: replay-diverges
# says: padded
# needs: reference
import torch
from case import BUG, EAGER, graphed, run

ROWS, LONGEST, WIDTH = 4, 12, 32


def encode(x, mask, first, last):
    hidden = (x @ first).tanh() * mask
    pooled = hidden.sum(1)  # cause
    return pooled @ last


def main():
    torch.manual_seed(0)
    host_weights = torch.randn(WIDTH, WIDTH) / 6, torch.randn(WIDTH, 8) / 6
    weights, right = [weight.cuda() for weight in host_weights], True
    if not EAGER:
        static_x, static_mask = (torch.zeros(ROWS, LONGEST, width, device="cuda") for width in (WIDTH, 1))
        step = graphed(lambda: encode(static_x, static_mask, *weights))
    for length in (7, 12, 5, 9):
        x, mask = torch.randn(ROWS, length, WIDTH), torch.ones(ROWS, length, 1)
        on_device = x.cuda(), mask.cuda()
        if EAGER:
            out = encode(*on_device, *weights)
        else:
            if not BUG:
                static_mask.zero_()
            static_x[:, :length].copy_(on_device[0])
            static_mask[:, :length].copy_(on_device[1])
            out = step()
        right &= torch.allclose(out.cpu(), encode(x, mask, *host_weights), atol=1e-3)
    return right


run(main)
