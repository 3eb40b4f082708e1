# Tokens are drawn at random and fed back, so the two runs part after their first step.
# needs: reference
import torch
from case import EAGER, graphed, run


def main():
    torch.manual_seed(int(EAGER))
    table = torch.linspace(0, 99, 64 * 64, device="cuda").sin().view(64, 64)
    tokens = torch.arange(8, device="cuda")

    def sample():
        logits = table[tokens] * 2
        return (logits.softmax(-1) / torch.empty_like(logits).exponential_()).argmax(-1)

    step, text = graphed(sample), []
    for _ in range(5):
        text.append(step().tolist())
        tokens.copy_(torch.tensor(text[-1]))
    return text[0] != text[1]


run(main)
