# Each call gets a new input tensor, and replaces its hidden state.
# expect: capture-obstacle
# flags: --step Cell.advance
# causes: all
import torch
from case import BUG, ported, run


class Cell:
    def __init__(self):
        self.x, self.hidden = torch.zeros(32, device="cuda"), torch.zeros(32, device="cuda")

    def advance(self):
        gate = self.x.tanh()  # cause
        mixed = self.hidden / 2 + gate  # cause
        self.hidden = mixed if BUG else self.hidden.copy_(mixed)


def main():
    torch.manual_seed(0)
    cell, inputs, expected = Cell(), torch.randn(8, 32), torch.zeros(32)
    step = ported(cell.advance)
    for values in inputs:
        cell.x = values.cuda() if BUG else cell.x.copy_(values)
        step()
        expected = expected / 2 + values.tanh()
    return torch.allclose(cell.hidden.cpu(), expected, atol=1e-4)


run(main)
