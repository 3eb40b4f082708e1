# A batch that is larger than the graph goes through it in chunks, and each chunk's result is the same buffer.
# expect: overwritten-output or replay-diverges
# needs: reference
import copy

import torch
from case import BUG, EAGER, graphed, run

CHUNK = 4


@torch.no_grad()
def main():
    torch.manual_seed(0)
    twin = torch.nn.Sequential(torch.nn.Linear(32, 48), torch.nn.GELU(), torch.nn.Linear(48, 16))
    model, right = copy.deepcopy(twin).cuda(), True
    if not EAGER:
        static_x = torch.zeros(CHUNK, 32, device="cuda")
        step = graphed(lambda: model(static_x))

    def in_chunks(x):
        results = []
        for chunk in x.split(CHUNK):
            static_x.copy_(chunk)
            results.append(step() if BUG else step().clone())
        return torch.cat(results)  # cause

    for rows in (8, 12, 4, 8):
        x = torch.randn(rows, 32)
        scores = (model if EAGER else in_chunks)(x.cuda()).softmax(-1)  # cause
        right &= torch.allclose(scores.cpu(), twin(x).softmax(-1), atol=1e-4)
    return right


run(main)
