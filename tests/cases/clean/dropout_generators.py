# Random graphs come and go; a generator's seed and offset tensors are freed with its last graph and made again.
import torch

x = torch.ones(4096, device="cuda")
sampler = torch.Generator("cuda")


def capture():
    graph = torch.cuda.CUDAGraph()
    graph.register_generator_state(sampler)
    with torch.cuda.graph(graph):
        y = torch.nn.functional.dropout(x, 0.5) + torch.rand(4096, device="cuda", generator=sampler)
    return graph, y


def draw(captured, seed):
    graph, y = captured
    torch.cuda.manual_seed(seed)
    sampler.manual_seed(seed + 100)
    graph.replay()
    return y.clone()


first, second = capture(), capture()
expected = draw(first, 1)
del first
right = torch.equal(draw(second, 1), expected)
del second
third = capture()
right &= torch.equal(draw(third, 1), expected) and not torch.equal(draw(third, 2), expected)
print("outcome:", "right" if right else "wrong")
