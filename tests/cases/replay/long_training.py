# A hundred steps of mixed-precision training with a gradient scaler. The bug is one wrong token in step 60.
# expect: replay-diverges
# says: launch 60
# needs: reference
import torch
from case import BUG, EAGER, graphed, run, warm_up


def main():
    torch.manual_seed(0)
    embed = torch.nn.Embedding(64, 32).cuda()
    head = torch.nn.Sequential(torch.nn.LayerNorm(32), torch.nn.Linear(32, 64), torch.nn.GELU(), torch.nn.Linear(64, 64)).cuda()
    optimizer = torch.optim.AdamW([*embed.parameters(), *head.parameters()], 3e-3, fused=True, capturable=embed.weight.is_cuda)
    scaler, tokens = torch.amp.GradScaler("cuda"), torch.zeros(32, dtype=torch.long, device="cuda")
    batches, right = torch.randint(64, (100, 32)), True

    def train():
        optimizer.zero_grad()
        with torch.autocast("cuda", dtype=torch.float16):
            hidden = embed(tokens)  # cause
            loss = torch.nn.functional.cross_entropy(head(hidden), (tokens + 1) % 64)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        return loss.detach()

    warm_up(train)
    step = graphed(train, warms_up=False)
    for number, batch in enumerate(batches, 1):
        tokens.copy_(batch)
        if BUG and not EAGER and number == 60:
            tokens[5:6] ^= 1
            right = False
        loss = step()
    return right and loss.item() < 3


run(main)
