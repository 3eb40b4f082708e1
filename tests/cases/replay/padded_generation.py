# A Llama model generates in bfloat16, in batches that are padded to a bucket. The bug is one wrong token.
# expect: replay-diverges
# says: embed_tokens; launch 3; row 1
# needs: reference
import torch
from case import BUG, EAGER, graphed, run
from transformers import LlamaConfig, LlamaForCausalLM

WINDOW = 8


@torch.no_grad()
def main():
    torch.manual_seed(0)
    config = LlamaConfig(vocab_size=64, hidden_size=64, intermediate_size=128, num_hidden_layers=2, num_attention_heads=4)
    model = LlamaForCausalLM(config).bfloat16().eval().cuda()
    tokens = torch.zeros(8, WINDOW, dtype=torch.long, device="cuda")
    mask = torch.ones(WINDOW, WINDOW, dtype=torch.bool, device="cuda").tril()[None, None]

    def forward(rows):
        return model(tokens[:rows], attention_mask=mask, use_cache=False).logits[:, -1].float()  # cause

    steps = {} if EAGER else {bucket: graphed(lambda bucket=bucket: forward(bucket)) for bucket in (8, 4)}
    text, right = torch.randint(63, (7, WINDOW)), True
    for number, rows in enumerate((7, 6, 5, 5, 4, 3, 3, 2)):
        tokens[:rows].copy_(text[:rows])
        if BUG and not EAGER and number == 2:
            tokens[1, 3:4] ^= 1
        right &= torch.equal(tokens[:rows].cpu(), text[:rows])
        logits = forward(rows) if EAGER else steps[4 if rows <= 4 else 8]()
        text = torch.cat([text[:rows, 1:], logits[:rows].argmax(-1, keepdim=True).cpu()], 1)
    return right


run(main)
