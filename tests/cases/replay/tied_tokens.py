# Words come in pairs whose scores only rounding tells apart, and with graphs the embedding is scaled in another way, so
# the two runs choose other words. The last request's temperature is frozen.
# expect: frozen-argument
# says: 0.5
# needs: reference
import torch
from case import BUG, EAGER, graphed, run

ROWS, WORDS, WIDTH = 16, 32, 64


def main():
    torch.manual_seed(0)
    host_table, half = torch.randn(WORDS, WIDTH), torch.randn(WIDTH, WORDS // 2) / 8
    host_head = torch.cat([half, half * (1 + 2e-7 * torch.randn_like(half))], 1)
    table, head = (host_table / 3 if EAGER else host_table * (1 / 3)).cuda(), host_head.cuda()
    tokens, on_device = torch.zeros(ROWS, dtype=torch.long, device="cuda"), torch.ones(1, device="cuda")
    temperature, right = 1.0, True

    def decode():
        logits = table.index_select(0, tokens) @ head
        scaled = logits / (temperature if BUG else on_device)  # cause
        return logits.argmax(-1), scaled.softmax(-1).amax(-1)

    step = graphed(decode)
    for temperature, prompt in zip((1.0, 1.0, 0.5), torch.randint(WORDS, (3, ROWS)), strict=True):
        on_device.fill_(temperature)
        last = prompt
        for _ in range(3):
            tokens.copy_(last)
            chosen, confidence = step()
            wanted = (host_table[last] / 3 @ host_head / temperature).softmax(-1).amax(-1)
            last = chosen.cpu()
            right &= torch.allclose(confidence.cpu(), wanted, atol=1e-4)
    return right


run(main)
