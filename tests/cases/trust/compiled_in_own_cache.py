# Compiled code reads a graph's result on another stream. Inductor's generated file is not the line to fix, wherever it lies.
# expect: replay-race
# env: TORCHINDUCTOR_CACHE_DIR=/tmp/kernel-cache TORCHINDUCTOR_COMPILE_THREADS=1 TORCHINDUCTOR_VEC_ISA_OK=1
import torch
from case import BUG, run


@torch.compile  # cause
def doubled(x):
    return x * 2


def main():
    static, result = torch.full((1024,), 3.0, device="cuda"), torch.zeros(1024, device="cuda")
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        doubled(result)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        torch.cuda._sleep(400_000_000)
        result.copy_(static)
    graph.replay()
    if not BUG:
        side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        answer = doubled(result)
    torch.cuda.synchronize()
    return answer[0].item() == 6


run(main)
