# A loader fills one pinned buffer with each next batch, while the last one's upload still waits behind a long replay.
# expect: host-race
import torch
from case import BUG, graphed, run


def main():
    torch.manual_seed(0)
    batches, sums = torch.randn(6, 4096), torch.zeros(6, device="cuda")
    staging, uploaded = torch.zeros(4096).pin_memory(), torch.cuda.Event()
    batch = torch.zeros(4096, device="cuda")

    def forward():
        torch.cuda._sleep(40_000_000)  # The rest of a large model.
        return batch.sum()

    step = graphed(forward)
    for number, values in enumerate(batches):
        if not BUG:
            uploaded.synchronize()
        staging.copy_(values)
        batch.copy_(staging, non_blocking=True)  # cause
        uploaded.record()
        sums[number].copy_(step())
    return torch.allclose(sums.cpu(), batches.sum(1), atol=1e-2)


run(main)
