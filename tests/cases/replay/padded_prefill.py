# Prompts are padded on the host to a bucket of lengths, and go through a causal model in bfloat16.
# needs: reference
import copy

import torch
from case import EAGER, graphed, run

ROWS, BUCKET, WIDTH = 3, 32, 32


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = torch.nn.Embedding(50, WIDTH)
        self.layers = torch.nn.ModuleList(torch.nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def forward(self, tokens, last):
        x = self.embed(tokens)
        for layer in self.layers:
            x = x + layer(x).tanh().cumsum(1) / 8
        return x.index_select(1, last).squeeze(1).float()


@torch.no_grad()
def main():
    torch.manual_seed(0)
    twin, right = Model(), True
    model = copy.deepcopy(twin).to(torch.bfloat16).cuda()
    last = torch.zeros(1, dtype=torch.long, device="cuda")
    if not EAGER:
        static_tokens = torch.zeros(ROWS, BUCKET, dtype=torch.long, device="cuda")
        step = graphed(lambda: model(static_tokens, last))
    for length in (23, 32, 17, 26):
        tokens = torch.randint(50, (ROWS, length))
        last.fill_(length - 1)
        if EAGER:
            out = model(tokens.cuda(), last)
        else:
            static_tokens.copy_(torch.nn.functional.pad(tokens, (0, BUCKET - length)))
            out = step()
        right &= torch.allclose(out.cpu(), twin(tokens, torch.tensor([length - 1])), atol=0.3)
    return right


run(main)
