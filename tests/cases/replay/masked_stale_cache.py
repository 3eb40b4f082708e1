# The warm-up leaves rows in the cache that eager mode lacks, and the mask hides them.
# needs: reference
import torch
from case import graphed, run


def main():
    torch.manual_seed(0)
    keys, cache, right = torch.randn(4, 1, 32), torch.zeros(8, 32, device="cuda"), True
    key, position = torch.ones(1, 32, device="cuda"), torch.full((1,), 7, device="cuda")

    def attend():
        cache.index_copy_(0, position, key)
        scores = (key @ cache.T).masked_fill(torch.arange(8, device="cuda") > position, -torch.inf)
        return scores.softmax(-1) @ cache

    step = graphed(attend)
    for number in range(len(keys)):
        key.copy_(keys[number])
        position.fill_(number)
        seen = keys[: number + 1, 0]
        right &= torch.allclose(step().cpu(), (keys[number] @ seen.T).softmax(-1) @ seen, atol=1e-4)
    return right


run(main)
