# The next input is uploaded on a copy stream, and the replay does not wait for it.
# expect: replay-race
import torch
from case import BUG, run


def main():
    x = torch.ones(1024, device="cuda")
    batch = torch.full((1024,), 5.0).pin_memory()
    upload = torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x * 2
    with torch.cuda.stream(upload):
        torch.cuda._sleep(50_000_000)  # A busy copy stream makes the race visible.
        x.copy_(batch, non_blocking=True)  # cause
    if not BUG:
        torch.cuda.current_stream().wait_stream(upload)
    graph.replay()
    torch.cuda.synchronize()
    return y[0].item() == 10


run(main)
