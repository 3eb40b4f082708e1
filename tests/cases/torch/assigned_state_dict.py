# A weight reload with assign=True swaps the parameters under a captured model.
# expect: stale-address
# env: PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
import torch
from case import BUG, run, warm_up


@torch.no_grad()
def main():
    model = torch.nn.Sequential(torch.nn.Embedding(16, 256, device="cuda"), torch.nn.LayerNorm(256, device="cuda"))
    tokens = torch.arange(8, device="cuda")
    warm_up(lambda: model(tokens))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = model(tokens)
    checkpoint = {name: torch.full_like(value, 2) for name, value in model.named_parameters()}
    model.load_state_dict(checkpoint, assign=BUG)  # cause
    graph.replay()
    return torch.allclose(y, model(tokens))


run(main)
