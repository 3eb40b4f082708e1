# A step that builds its table in its first call, draws random numbers, and is timed by its caller.
# flags: --step forward
import torch
from case import ported, run


class Encoder(torch.nn.Module):
    table = None

    def forward(self, x):
        if self.table is None:
            self.table = torch.arange(64.0).cuda().cos()
        scale = torch.ones(()).mul_(2)
        return torch.nn.functional.dropout(x + self.table, 0.5) * scale + torch.rand_like(x)


def main():
    encoder, x = Encoder(), torch.full((16, 64), 2.0, device="cuda")
    step, sums = ported(lambda: encoder(x)), set()
    for _ in range(8):
        sums.add(step().sum().item())
        torch.cuda.synchronize()
    return len(sums) == 8


run(main)
