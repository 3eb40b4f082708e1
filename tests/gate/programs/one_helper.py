# usage: one_helper.py old|new
# Two unrelated bugs whose buffers come from one helper, and go to one generic kernel.
import sys

import torch


def ones():
    return torch.ones(256, device="cuda")


class Positions:
    def __init__(self):
        self.table = ones()

    def extend(self):
        self.table = ones()


class Biases:
    def __init__(self):
        self.table = ones()

    def clear(self):
        self.table = ones()


is_old = sys.argv[1] == "old"
layer, x = Positions() if is_old else Biases(), ones()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x * layer.table if is_old else x + layer.table
layer.extend() if is_old else layer.clear()
graph.replay()
torch.cuda.synchronize()
