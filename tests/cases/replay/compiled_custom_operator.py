# A custom operator reads a Python setting, which torch.compile cannot see, so its graph keeps the value of the capture.
# expect: frozen-argument
# says: 0.25
# needs: reference
# env: TORCHINDUCTOR_COMPILE_THREADS=1
import torch
from case import BUG, EAGER, run

settings = {"strength": 1.0}


@torch.library.custom_op("case::guide", mutates_args=())
def guide(x: torch.Tensor, strength: torch.Tensor) -> torch.Tensor:
    return x * (settings["strength"] if BUG else strength)  # cause


guide.register_fake(lambda x, strength: torch.empty_like(x))


@torch.compile(mode=None if EAGER else "reduce-overhead")
def denoise(x, strength):
    return guide(x.sin(), strength) + x


@torch.no_grad()
def main():
    torch.manual_seed(0)
    right = True
    for strength in (1.0, 1.0, 1.0, 1.0, 0.25, 0.5):
        settings["strength"], x = strength, torch.randn(8, 64)
        out = denoise(x.cuda(), torch.tensor([strength]).cuda())
        right &= torch.allclose(out.cpu(), x.sin() * strength + x, atol=1e-4)
    return right


run(main)
