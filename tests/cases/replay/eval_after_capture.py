# The model is switched to evaluation after its capture, so the graph goes on dropping activations.
# expect: frozen-control-flow
# needs: reference
import torch
from case import BUG, graphed, run


@torch.no_grad()
def main():
    torch.manual_seed(0)
    x, dropout, right = torch.zeros(8, 64, device="cuda"), torch.nn.Dropout(0.5).train(BUG), True

    def forward():
        hidden = x.tanh()
        hidden = dropout(hidden)  # cause
        return hidden * 2

    step = graphed(forward)
    dropout.eval()
    for batch in torch.randn(3, 8, 64):
        x.copy_(batch)
        right &= torch.allclose(step().cpu(), batch.tanh() * 2, atol=1e-5)
    return right


run(main)
