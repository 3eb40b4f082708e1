# A server parks its model on the CPU between requests, and the weights come back at other addresses.
# expect: stale-address
# env: PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync
import torch
from case import BUG, run


def capture(model, x, y):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y.copy_(model(x))
    return graph


@torch.no_grad()
def main():
    model = torch.nn.LayerNorm(256, device="cuda")
    x = torch.randn(8, 256, device="cuda")
    y = torch.empty_like(x)
    expected = model(x)
    graph = capture(model, x, y)
    graph.replay()
    model.cpu()  # cause
    unrelated = [torch.full((256,), -1.0, device="cuda") for _ in range(8)]
    model.cuda()
    if not BUG:
        graph = capture(model, x, y)
    graph.replay()
    return torch.allclose(y, expected) and len(unrelated) == 8


run(main)
