"""Greedy generation with a transformers model, on its way into a graph. For `graphlint run --step decode`.

hf_generation.py generate   the library's own loop, for `--step LlamaForCausalLM.forward`
hf_generation.py dynamic    a loop round the default cache, which grows
hf_generation.py static     that loop with what graphlint names repaired
hf_generation.py captured   the repaired step as a graph, which must give the tokens of `dynamic`
"""

import sys

import torch
from transformers import DynamicCache, LlamaConfig, LlamaForCausalLM, StaticCache

PROMPT, WARM_UP, STEPS = 8, 2, 10
DEVICE = "cuda"


def grown(model, prompt):
    cache = DynamicCache()
    tokens = [model(prompt, past_key_values=cache).logits[:, -1:].argmax(-1)]

    def decode(token):
        return model(token, past_key_values=cache).logits.argmax(-1)

    for _ in range(STEPS):
        tokens.append(decode(tokens[-1]))
    return torch.cat(tokens, dim=1)


def preallocated(model, prompt, captures):
    cache = StaticCache(model.config, max_cache_len=PROMPT + STEPS)
    token = model(prompt, past_key_values=cache).logits[:, -1:].argmax(-1)
    position = torch.full((1, 1), PROMPT, device=DEVICE)
    slots = torch.arange(PROMPT + STEPS, device=DEVICE)[None, None, None]
    tokens = [token.clone()]

    def decode():
        logits = model(token, position_ids=position, attention_mask=slots <= position, past_key_values=cache).logits
        token.copy_(logits.argmax(-1))
        position.add_(1)

    step = decode
    for index in range(STEPS):
        if captures and index == WARM_UP:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                decode()
            step = graph.replay
        step()
        tokens.append(token.clone())
    return torch.cat(tokens, dim=1)


@torch.no_grad()
def main(way):
    torch.manual_seed(0)
    sizes = {"vocab_size": 512, "hidden_size": 128, "intermediate_size": 256, "num_attention_heads": 4}
    model = LlamaForCausalLM(LlamaConfig(num_hidden_layers=4, **sizes)).to(DEVICE).eval()
    prompt = torch.randint(3, 512, (1, PROMPT)).to(DEVICE)
    match way:
        case ["generate"]:
            print(model.generate(prompt, max_new_tokens=STEPS, do_sample=False).tolist())
        case ["dynamic"]:
            print(grown(model, prompt).tolist())
        case ["static"]:
            print(preallocated(model, prompt, captures=False).tolist())
        case ["captured"]:
            right = torch.equal(preallocated(model, prompt, captures=True), grown(model, prompt))
            print("outcome:", "right" if right else "wrong")
        case _:
            sys.exit(__doc__)


main(sys.argv[1:])
