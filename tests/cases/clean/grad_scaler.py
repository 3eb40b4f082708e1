# Half-precision training: the graph makes scaled gradients, and GradScaler unscales and applies them eagerly.
import torch

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(64, 128), torch.nn.ReLU(), torch.nn.Linear(128, 8)).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.5)
scaler = torch.amp.GradScaler("cuda", init_scale=256, growth_interval=4)
batch, target = torch.randn(32, 64, device="cuda"), torch.ones(32, 8, device="cuda")
x = batch.clone()


def forward_backward():
    with torch.autocast("cuda", dtype=torch.half, cache_enabled=False):
        loss = torch.nn.functional.mse_loss(model(x), target)
    scaler.scale(loss).backward()
    return loss.detach()


side = torch.cuda.Stream()
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    for _ in range(2):
        optimizer.zero_grad()
        forward_backward()
        scaler.step(optimizer)
        scaler.update()
torch.cuda.current_stream().wait_stream(side)
optimizer.zero_grad()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    loss = forward_backward()
losses = []
for _ in range(6):
    x.copy_(batch)
    graph.replay()
    scaler.step(optimizer)
    scaler.update()
    losses.append(loss.item())
print("outcome:", "right" if losses[-1] < losses[0] else "wrong")
