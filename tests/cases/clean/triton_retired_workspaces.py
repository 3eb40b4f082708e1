# A Triton kernel's workspace grows from bucket to bucket, and outgrown ones are kept for the graphs that use them.
import torch
import triton
import triton.language as tl

BLOCK = 256
workspaces = []


@triton.jit
def partial_sums(source, partials, BLOCK: tl.constexpr):
    block = tl.program_id(0)
    tl.store(partials + block, tl.sum(tl.load(source + block * BLOCK + tl.arange(0, BLOCK))))


def sum_of_squares(x):
    splits = len(x) // BLOCK
    if not workspaces or splits > len(workspaces[-1]):
        workspaces.append(torch.empty(splits, device="cuda"))
    partial_sums[(splits,)](x * x, workspaces[-1], BLOCK)  # The kernel reads a temporary of the graph's pool.
    return workspaces[-1][:splits].sum()


tokens = torch.ones(64 * BLOCK, device="cuda")
pool, graphs, right = torch.cuda.graph_pool_handle(), {}, True
for splits in (4, 16, 8, 64):
    sum_of_squares(tokens[: splits * BLOCK])
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, pool=pool):
        graphs[splits] = graph, sum_of_squares(tokens[: splits * BLOCK])
for value, splits in enumerate((64, 4, 8, 16, 4, 64), 1):
    tokens.fill_(value)
    graph, total = graphs[splits]
    graph.replay()
    right &= total.item() == splits * BLOCK * value**2
print("outcome:", "right" if right else "wrong")
