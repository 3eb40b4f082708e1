# Whenever the cache grows, the graph is deleted, memory is returned to the driver, and the step is captured again.
import torch

right = True
for rows in (256, 1024, 4096):
    cache = torch.zeros(rows, 1024, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        cache.add_(1)
        y = cache * 2 + 1
    for _ in range(3):
        graph.replay()
    right &= y[-1, -1].item() == 7
    # The buffer goes before its graph, which is fine as long as no replay follows.
    del cache, graph, y
    torch.cuda.empty_cache()
print("outcome:", "right" if right else "wrong")
