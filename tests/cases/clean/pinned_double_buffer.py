# A loader thread refills two pinned staging buffers, each once the replay that last read it has finished.
from concurrent.futures import ThreadPoolExecutor

import torch

STEPS = 8
x, total = torch.zeros(1024, device="cuda"), torch.zeros(1024, device="cuda")
staging = [torch.zeros(1024).pin_memory() for _ in range(2)]
consumed = [torch.cuda.Event() for _ in staging]
graphs = [torch.cuda.CUDAGraph() for _ in staging]
for graph, buffer in zip(graphs, staging, strict=True):
    with torch.cuda.graph(graph):
        x.copy_(buffer, non_blocking=True)
        total.add_(x)


def load(step):
    batch = torch.full((1024,), float(step)).pin_memory()  # Pinned blocks come and go beside the staging buffers.
    consumed[step % 2].synchronize()
    staging[step % 2].copy_(batch)


with ThreadPoolExecutor(1) as loader:
    loading = loader.submit(load, 0)
    for step in range(STEPS):
        loading.result()
        loading = loader.submit(load, step + 1)
        graphs[step % 2].replay()
        consumed[step % 2].record()
print("outcome:", "right" if total[0].item() == sum(range(STEPS)) else "wrong")
