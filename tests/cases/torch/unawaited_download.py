# The output is downloaded on a copy stream that does not wait for the replay.
# expect: replay-race
# env: PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
import torch
from case import BUG, run


def main():
    x = torch.ones(1024, device="cuda")
    answer = torch.zeros(1024).pin_memory()
    download = torch.cuda.Stream()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        torch.cuda._sleep(50_000_000)  # A slow model makes the race visible.
        y = x * 2
    graph.replay()
    if not BUG:
        download.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(download):
        answer.copy_(y, non_blocking=True)  # cause
    torch.cuda.synchronize()
    return answer[0].item() == 2


run(main)
