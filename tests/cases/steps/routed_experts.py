# Each expert picks its tokens with a mask. Their forward and backward work has as many rows as the data decides.
# expect: capture-obstacle
# flags: --step train
# causes: all
import torch
from case import BUG, ported, run


def main():
    torch.manual_seed(0)
    experts = torch.nn.ModuleList(torch.nn.Linear(16, 16) for _ in range(2)).cuda()
    batches, x = torch.randn(8, 64, 16), torch.zeros(64, 16, device="cuda")

    def train():
        experts.zero_grad()
        choice, loss = x[:, :2].argmax(1), 0
        for number, expert in enumerate(experts):
            if BUG:
                tokens = x[choice == number]  # cause
                loss = loss + expert(tokens).relu().sum()
            else:
                loss = loss + (expert(x).relu() * (choice == number)[:, None]).sum()
        loss.backward()
        return loss.detach()

    step = ported(train)
    for batch in batches:
        x.copy_(batch)
        loss = step()
    with torch.no_grad():
        expected = torch.where((x[:, 0] >= x[:, 1])[:, None], experts[0](x), experts[1](x)).relu().sum()
    return abs(loss.item() / expected.item() - 1) < 1e-2


run(main)
