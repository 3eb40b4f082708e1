# The graph pools over the longest context with a mask, and eager mode over the exact one.
# needs: reference
import torch
from case import graphed, run


def main():
    torch.manual_seed(0)
    host_values, right, length = torch.randn(16, 32), True, 16
    values, on_device = host_values.cuda(), torch.full((1,), length, device="cuda")

    def pool():
        weights = (torch.arange(length, device="cuda") < on_device).float()
        return (values[:length] * weights[:, None]).sum(0).tanh()

    step = graphed(pool)
    for length in (3, 9, 16, 1):
        on_device.fill_(length)
        right &= torch.allclose(step().cpu(), host_values[:length].sum(0).tanh(), atol=1e-4)
    return right


run(main)
