# Piecewise graphs for three batch sizes in one pool, with eager attention between pieces and weakly held outputs.
from types import SimpleNamespace

import torch

weights = torch.randn(3, 64, 64, device="cuda") / 8
tokens = torch.randn(16, 64, device="cuda")
pool, pieces = torch.cuda.graph_pool_handle(), {}


def weak_ref(tensor):
    """The same memory without owning it, so that later captures may reuse the block."""
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=tensor.__cuda_array_interface__), device="cuda")


def eager_piece(layer, hidden):
    return (hidden @ weights[layer]).tanh()


def graphed_piece(layer, hidden):
    key = layer, len(hidden)
    if key in pieces:
        graph, output = pieces[key]
    else:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=pool):
            output = eager_piece(layer, hidden)
        # The caller owns this output just long enough for the next piece's capture.
        pieces[key] = graph, weak_ref(output)
    graph.replay()
    return output


def forward(piece, size):
    hidden = tokens[:size]
    for layer in range(len(weights)):
        hidden = piece(layer, hidden)
        hidden.add_(hidden.softmax(-1))
    return hidden.clone()


right = True
for size in (16, 8, 4, 8, 16, 4, 4, 16):
    tokens.normal_()
    expected = forward(eager_piece, size)
    right &= torch.allclose(forward(graphed_piece, size), expected, atol=1e-3)
print("outcome:", "right" if right else "wrong")
