# Each request has its own temperature, which the sampler takes as a Python float.
# expect: frozen-argument
# says: 0.7
# needs: reference
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    logits, on_device, right = torch.zeros(4, 64, device="cuda"), torch.ones(1, device="cuda"), True
    temperature = 1.0

    def probabilities():
        scaled = logits / (temperature if BUG else on_device)  # cause
        return scaled.softmax(-1)

    step = graphed(probabilities)
    for temperature in (1.0, 0.7, 1.3):
        batch = torch.randn(4, 64)
        logits.copy_(batch)
        on_device.fill_(temperature)
        right &= torch.allclose(step().cpu(), (batch / temperature).softmax(-1), atol=1e-5)
    return right


run(main)
