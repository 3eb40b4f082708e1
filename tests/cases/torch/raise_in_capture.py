# An exception skips capture_end(), so the eager fall-back is swallowed by the capture that is still open.
# expect: abandoned-capture
import torch
from case import BUG, run


def forward(x, y, graphed):
    hidden = x * 2
    if graphed and len(x) % 256:
        raise NotImplementedError("the fused kernel needs a padded batch")  # cause
    torch.add(hidden, 1, out=y)


def main():
    x, y = torch.ones(1000, device="cuda"), torch.zeros(1000, device="cuda")
    stream = torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        try:
            graph.capture_begin()
            forward(x, y, graphed=True)
            graph.capture_end()
            graph.replay()
        except NotImplementedError:
            if not BUG:
                graph.capture_end()
            forward(x, y, graphed=False)
        stream.synchronize()
    return y[0].item() == 3


run(main)
