# Each fused attention trains without dropout, and still returns a generator's state, which nothing has written.
# needs: reference
import torch
from case import graphed, run
from torch.nn.attention import SDPBackend, sdpa_kernel

BACKENDS = SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION


def gradient_of(x):
    attended = torch.nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True)
    return torch.autograd.grad(attended.square().sum(), x)[0]


def main():
    torch.manual_seed(0)
    x, right = torch.zeros(1, 1, 16, 64, device="cuda", dtype=torch.half), True

    def gradients():
        results = []
        for backend in BACKENDS:
            with sdpa_kernel([backend, SDPBackend.MATH]):
                results.append(gradient_of(x.detach().requires_grad_()))
        return torch.cat(results)

    step = graphed(gradients)
    for _ in range(3):
        batch = (torch.randn(1, 1, 16, 64) / 4).half()
        x.copy_(batch)
        right &= torch.allclose(step().cpu().float(), gradient_of(batch.float().requires_grad_()), atol=0.05)
    return right


run(main)
