# One helper uploads the graph's constant and every batch's fields, of which the loop uses only some. Each loss is
# downloaded into a pinned ring, whose old slots the CPU clears while later replays run.
import torch
from case import graphed, run

SLOTS = 4


def to_device(batch):
    return {name: field.cuda() for name, field in batch.items()}


def main():
    torch.manual_seed(0)
    class_weights = torch.rand(64)
    constants, x = to_device({"weights": class_weights}), torch.zeros(64, device="cuda")
    step = graphed(lambda: (x * constants["weights"]).sum(0, keepdim=True))
    ring, events, wanted, logged = torch.zeros(SLOTS).pin_memory(), [], [], []
    for number in range(10):
        batch = {"ids": torch.rand(64), "x": torch.randn(64)}
        x.copy_(to_device(batch)["x"])
        ring[number % SLOTS : number % SLOTS + 1].copy_(step(), non_blocking=True)
        events.append(torch.cuda.Event())
        events[-1].record()
        wanted.append((batch["x"] * class_weights).sum().item())
        if number >= 2:
            events[number - 2].synchronize()
            logged.append(ring[(number - 2) % SLOTS].item())
            ring[(number - 2) % SLOTS] = 0
    return torch.allclose(torch.tensor(logged), torch.tensor(wanted[:-2]), atol=1e-3)


run(main)
