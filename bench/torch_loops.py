"""PyTorch steps, served to overhead.py as loop_server.h serves native loops."""

import functools
import os
import statistics
import sys
import time
from collections.abc import Callable

import torch
import torchvision
from transformers import LlamaConfig, LlamaForCausalLM


def with_hashes(step: Callable[[], None]) -> Callable[[], None]:
    """What PyTorch itself offers for comparing two eager runs. It sees nothing inside a replay."""
    from torch.utils._debug_mode import DebugMode

    def hashed_step() -> None:
        with DebugMode(), DebugMode.log_tensor_hashes():
            step()

    return hashed_step


def microseconds_each(step: Callable[[], None], steps: int) -> float:
    times = []
    for _ in range(steps):
        start = time.perf_counter()
        step()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


@functools.cache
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


@functools.cache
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


def training_beside_graphs() -> Callable[[], None]:
    decode_step()
    return training_step()


# Each step is made on first use, so that the first loop runs in a process that has no graph yet.
LOOPS: list[tuple[str, Callable[[], Callable[[], None]], int]] = [
    ("training", training_step, 3),
    ("decode", decode_step, 9),
    ("training_with_graphs", training_beside_graphs, 3),
]
print(*(name for name, _, _ in LOOPS), flush=True)
for request in sys.stdin:
    _, make_step, steps = LOOPS[int(request)]
    print(microseconds_each(with_hashes(make_step()) if "HASH_TENSORS" in os.environ else make_step(), steps), flush=True)
