# Two ranks share one GPU, and only rank 1 replaces the input that its graph was captured with.
#
#   graphlint run -- torchrun --nproc-per-node 2 torchrun_two_ranks.py bug
#   graphlint run -- torchrun --nproc-per-node 2 torchrun_two_ranks.py ok
import sys

import torch
import torch.distributed as dist


def main(bug: bool) -> None:
    dist.init_process_group("gloo")  # NCCL refuses two ranks on one GPU.
    rank = dist.get_rank()
    x = torch.ones(1024, device="cuda:0")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x * 2

    batch = torch.full((1024,), 5.0, device="cuda:0")
    if bug and rank == 1:
        x = batch  # cause
    else:
        x.copy_(batch)
    graph.replay()

    total = y.cpu()
    dist.all_reduce(total)
    if rank == 0:
        print("outcome:", "right" if total[0].item() == 10 * dist.get_world_size() else "wrong")
    dist.destroy_process_group()


if __name__ == "__main__":
    main(bug=sys.argv[1:] == ["bug"])
