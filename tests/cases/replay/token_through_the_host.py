# Each replay downloads its token into the pinned buffer that the next one uploads, and the CPU never waits in between.
import torch
from case import graphed, run


def main():
    token, on_host = torch.zeros(1, dtype=torch.long, device="cuda"), torch.zeros(1, dtype=torch.long).pin_memory()

    def decode():
        token.copy_(on_host, non_blocking=True)
        on_host.copy_(token + 1, non_blocking=True)

    step = graphed(decode)
    torch.cuda.synchronize()
    on_host.zero_()
    for _ in range(50):
        step()
    torch.cuda.synchronize()
    return on_host.item() == 50


run(main)
