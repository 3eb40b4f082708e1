# cuDNN clears its handle's memory on a stream of its own, and nothing waits for that before the first replay.
import torch
from case import run


def main():
    norm, x = torch.nn.BatchNorm2d(4).cuda(), torch.randn(8, 4, 5, 5, device="cuda")
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream), torch.no_grad():
        expected = norm(x)
        graph.capture_begin()
        y = norm(x)
        graph.capture_end()
        graph.replay()
        return torch.allclose(y, expected)


run(main)
