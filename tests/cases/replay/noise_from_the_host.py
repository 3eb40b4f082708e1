# A step draws its noise on the CPU. The capture draws once, and every replay adds the same.
# expect: unreplayed-host-effect
import torch
from case import BUG, graphed, run


def main():
    x, scale = torch.ones(32, device="cuda"), torch.zeros((), device="cpu" if BUG else "cuda")

    def perturb():
        scale.uniform_()  # cause
        return x * scale

    step = graphed(perturb)
    return not torch.equal(step().cpu(), step().cpu())


run(main)
