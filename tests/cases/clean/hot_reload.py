# Each reload captures a graph for the new weights; retired graphs outlive theirs, but are never replayed again.
import torch

x = torch.ones(1024, device="cuda")
pool, graphs, right = torch.cuda.graph_pool_handle(), [], True
for version in range(1, 4):
    weight = torch.full((1024,), float(version), device="cuda")
    graphs.append(torch.cuda.CUDAGraph())
    with torch.cuda.graph(graphs[-1], pool=pool):
        y = x * weight + 1
    for request in range(3):
        x.fill_(request)
        graphs[-1].replay()
        right &= y[0].item() == request * version + 1
print("outcome:", "right" if right else "wrong")
