# torch.compile checks the addresses of its inputs, but knows nothing of a table that a custom operator keeps.
# expect: stale-address
# env: TORCHINDUCTOR_COMPILE_THREADS=1 TORCHINDUCTOR_VEC_ISA_OK=1
import torch
from case import BUG, run

tables = {}


@torch.library.custom_op("cases::shift", mutates_args=())
def shift(x: torch.Tensor) -> torch.Tensor:
    return x + tables["shift"]


shift.register_fake(torch.empty_like)


@torch.compile(mode="reduce-overhead")
def step(x):
    return shift(x) * 2


def main():
    x = torch.ones(300_000, device="cuda")
    tables["shift"] = torch.full((300_000,), 2.0, device="cuda")
    for _ in range(3):
        step(x)
    if BUG:
        tables.clear()  # cause
    unrelated = torch.full((300_000,), -1.0, device="cuda")
    return step(x)[0].item() == 6 and unrelated[0].item() == -1


run(main)
