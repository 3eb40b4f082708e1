# With the stream-ordered allocator, temporaries are graph allocations and the loss is freed by the next launch.
# env: PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync
import torch

# One stream throughout, since this allocator frees a tensor on the stream that allocated it.
stream = torch.cuda.Stream()
torch.cuda.set_stream(stream)
# On a busy machine autograd's own thread may drop a captured tensor only after the capture, which aborts.
torch.autograd.set_multithreading_enabled(False)
weight = torch.zeros(1024, device="cuda", requires_grad=True)
target = torch.ones(1024, device="cuda")


def step():
    loss = (weight - target).square().sum()
    (gradient,) = torch.autograd.grad(loss, weight)
    with torch.no_grad():
        weight.sub_(gradient, alpha=0.25)
    return loss.detach()


step()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph, stream=stream):
    loss = step()
losses = []
for _ in range(4):
    target.copy_(torch.ones(1024, device="cuda"))
    graph.replay()
    losses.append(loss.clone())
print("outcome:", "right" if torch.stack(losses).tolist() == [256, 64, 16, 4] else "wrong")
