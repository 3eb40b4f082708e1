# Metrics are updated on a stream that is forked into the capture and never joined.
# expect: unjoined-stream
import torch
from case import BUG, run


def main():
    x = torch.ones(1024, device="cuda")
    running_total = torch.zeros(1024, device="cuda")
    metrics = torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x * 2
        metrics.wait_stream(torch.cuda.current_stream())  # cause
        with torch.cuda.stream(metrics):
            running_total.add_(y)
        if not BUG:
            torch.cuda.current_stream().wait_stream(metrics)
    for _ in range(3):
        graph.replay()
    return running_total[0].item() == 6


run(main)
