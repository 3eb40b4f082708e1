# Correct. Operators that reach tensors through tables of addresses, and kernels whose tensor copies are not seen.
# flags: --probe footprints
import torch
from case import graphed, run


def main():
    torch.manual_seed(0)
    parts = [torch.randn(4, 64, device="cuda") for _ in range(200)]
    x, weight = (torch.randn(512, 512, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    matrices = torch.randn(16, 8, 8, device="cuda").tril() + 8 * torch.eye(8, device="cuda")

    def step():
        heads = (x @ weight / 32).view(1, 8, 512, 64)
        attended = torch.nn.functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True)
        joined = torch.cat(torch._foreach_mul(parts, 2.0)).flatten().cumsum(0).sort().values
        solved = torch.linalg.solve_triangular(matrices, matrices, upper=False)
        return attended.float().mean() + joined[-1] / 1e3 + solved.sum()

    expected = step().item()
    replay = graphed(step)
    return all(abs(replay().item() - expected) < 0.1 for _ in range(20))


run(main)
