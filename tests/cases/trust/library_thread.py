# A thread runs nothing but a tensor's own method, on the default stream, while a replay reads that tensor on another.
# expect: replay-race
import threading

import torch
from case import BUG, run


def main():
    x, batch = torch.ones(1024, device="cuda"), torch.full((1024,), 5.0, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        torch.cuda._sleep(400_000_000)
        y = x * 2
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        graph.replay()
    if not BUG:
        side.synchronize()
    loader = threading.Thread(target=x.copy_, args=(batch,))
    loader.start()  # cause
    loader.join()
    torch.cuda.synchronize()
    return y[0].item() == 2


run(main)
