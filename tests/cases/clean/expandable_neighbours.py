# An expandable segment is unmapped and mapped again on both sides of a graph's input.
# env: PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
import torch

MIB = 1 << 18  # In floats.
before = torch.zeros(60 * MIB, device="cuda")
x = torch.zeros(4 * MIB, device="cuda")
after = torch.zeros(60 * MIB, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x * 2 + 1
del before, after
right = True
for step in range(1, 5):
    torch.cuda.empty_cache()
    prefill = torch.full((30 * step * MIB,), float(step), device="cuda")
    x.copy_(prefill[: len(x)])
    del prefill
    graph.replay()
    right &= y[-1].item() == 2 * step + 1
print("outcome:", "right" if right else "wrong")
