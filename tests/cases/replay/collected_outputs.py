# Each step's result is appended to a list, and all of them are the graph's one output.
# expect: overwritten-output
# needs: reference
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    batches, x, outputs = torch.randn(4, 8, 32), torch.zeros(8, 32, device="cuda"), []
    step = graphed(lambda: x.sigmoid())
    for batch in batches:
        x.copy_(batch)
        outputs.append(step() if BUG else step().clone())
    joined = torch.stack(outputs)  # cause
    return torch.allclose(joined.cpu(), batches.sigmoid(), atol=1e-5)


run(main)
