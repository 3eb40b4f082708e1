# A server holds one bucket's output while it serves a larger bucket, whose scratch space is that output.
# expect: pool-overwrite
# env: PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
import torch
from case import BUG, run


def main():
    tokens = torch.ones(1024, device="cuda")
    pool = torch.cuda.graph_pool_handle()
    large, small = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(large, pool=pool):
        large_logits = tokens * 2 + 1
    with torch.cuda.graph(small, pool=pool):
        small_logits = tokens[:256] * 10
    small.replay()
    pending = small_logits if BUG else small_logits.clone()
    large.replay()  # cause
    return pending.cpu()[0].item() == 10 and large_logits.cpu()[0].item() == 3


run(main)
