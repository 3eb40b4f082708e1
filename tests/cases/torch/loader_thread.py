# A loader thread pins and uploads the next batch while the main thread captures in global mode.
# expect: illegal-call-in-capture
from concurrent.futures import ThreadPoolExecutor

import torch
from case import BUG, run


def main():
    x = torch.ones(1024, device="cuda")
    prefetched = torch.zeros(1024, device="cuda")
    upload = torch.cuda.Stream()

    def prefetch():
        batch = torch.full((1024,), 5.0)
        with torch.cuda.stream(upload):
            prefetched.copy_(batch.pin_memory())  # cause

    graph = torch.cuda.CUDAGraph()
    with ThreadPoolExecutor(1) as loader:
        with torch.cuda.graph(graph, capture_error_mode="global" if BUG else "thread_local"):
            y = x * 2
            loader.submit(prefetch).result()  # Waiting makes the overlap certain.
    x.copy_(prefetched)
    graph.replay()
    return y[0].item() == 10


run(main)
