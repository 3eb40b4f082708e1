# A recurrent cell binds its state to a new tensor, so every replay starts from the first one.
# expect: unrefreshed-input
# needs: reference
import torch
from case import BUG, graphed, run


class Cell:
    def __init__(self, device):
        self.state = self.first_state = torch.zeros(4, 32, device=device)

    def __call__(self, x):
        if BUG:
            self.state = torch.tanh(x + self.state)  # cause
        else:
            self.state.copy_(torch.tanh(x + self.state))
        return self.state


def main():
    torch.manual_seed(0)
    x, cell, twin, right = torch.zeros(4, 32, device="cuda"), Cell("cuda"), Cell("cpu"), True
    step = graphed(lambda: cell(x), warms_up=False)
    for batch in torch.randn(4, 4, 32):
        x.copy_(batch)
        right &= torch.allclose(step().cpu(), twin(batch), atol=1e-5)
    return right


run(main)
