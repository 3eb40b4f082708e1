"""Times PyTorch steps. Prints one "name microseconds" line for each."""

import statistics
import sys
import time
from collections.abc import Callable

import torch
import torchvision
from transformers import LlamaConfig, LlamaForCausalLM

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 60


def report(name: str, step: Callable[[], object], rounds: int) -> None:
    times = []
    for _ in range(rounds + 3):
        start = time.perf_counter()
        step()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(name, statistics.median(times[3:]) * 1e6)


def training_step() -> Callable[[], None]:
    """Small images keep the step bound by the host, which is the recorder's worst case."""
    model = torchvision.models.resnet18().cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    images, labels = torch.randn(16, 3, 64, 64, device="cuda"), torch.randint(1000, (16,), device="cuda")

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    return step


def decode_step() -> Callable[[], None]:
    config = LlamaConfig(
        vocab_size=4096, hidden_size=512, intermediate_size=1024, num_hidden_layers=8, num_attention_heads=8
    )
    model = LlamaForCausalLM(config).cuda().bfloat16().eval()
    tokens = torch.zeros(4, 16, dtype=torch.long, device="cuda")
    mask = torch.ones(16, 16, dtype=torch.bool, device="cuda").tril()[None, None]
    graph = torch.cuda.CUDAGraph()
    with torch.no_grad():
        model(tokens, attention_mask=mask, use_cache=False)
        with torch.cuda.graph(graph):
            logits = model(tokens, attention_mask=mask, use_cache=False).logits

    # The graph does not keep the weights and the mask alive, so the step must.
    def step(_kept: object = (model, mask)) -> None:
        graph.replay()
        tokens.copy_(logits.argmax(-1))

    return step


train = training_step()
report("training", train, ROUNDS)
decode = decode_step()
report("decode", decode, ROUNDS * 5)
report("training_beside_graphs", train, ROUNDS)
