# A gradient scaler that decides on the host, an optimiser that is not capturable, and a loss that is logged at once.
# expect: capture-obstacle
# flags: --step train
# causes: all
import torch
from case import BUG, ported, run


def main():
    torch.manual_seed(0)
    model, x = torch.nn.Linear(16, 1).cuda(), torch.randn(64, 16, device="cuda")
    target, losses = x.sum(1, keepdim=True), []
    optimiser = torch.optim.Adam(model.parameters(), lr=0.1, fused=not BUG, capturable=not BUG)
    scaler = torch.amp.GradScaler("cuda", init_scale=16.0)

    def train():
        optimiser.zero_grad()
        loss = (model(x) - target).square().mean()
        scaler.scale(loss).backward()
        scaler.step(optimiser)  # cause
        scaler.update()
        if BUG:
            losses.append(loss.item())  # cause
        return loss.detach()

    step = ported(train)
    for _ in range(40):
        loss = step()
    return loss.item() < 2


run(main)
