# Two graphs share a memory pool, and replaying one destroys a result of the other that is still needed.
# expect: pool-overwrite
#
#   graphlint run -- python pool_overwrite.py bug
#   graphlint run -- python pool_overwrite.py ok
import sys

import torch


def main(bug: bool) -> None:
    x = torch.ones(1024, device="cuda")
    pool = torch.cuda.graph_pool_handle()
    prefill, decode = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(prefill, pool=pool):
        prefill_output = x * 2 + 1  # The temporary x * 2 goes back to the pool...
    with torch.cuda.graph(decode, pool=pool):
        decode_output = x * 10  # ...and its block becomes this output.

    decode.replay()
    # The repair: copy a result out of the pool before another of the pool's graphs runs.
    answer = decode_output if bug else decode_output.clone()
    prefill.replay()  # cause

    right = answer[0].item() == 10 and prefill_output[0].item() == 3
    print("outcome:", "right" if right else "wrong")


if __name__ == "__main__":
    main(bug=sys.argv[1:] == ["bug"])
