# Two forked streams fill the halves of one buffer, and replays hop between streams that events keep in order.
import torch

x, merged = torch.zeros(1024, device="cuda"), torch.zeros(2, 1024, device="cuda")
experts = [torch.cuda.Stream() for _ in range(2)]
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    router = torch.cuda.current_stream()
    shared = x * 2
    for index, expert in enumerate(experts):
        expert.wait_stream(router)
        with torch.cuda.stream(expert):
            merged[index].copy_(shared * (index + 1) + 1)
    for expert in experts:
        router.wait_stream(expert)
    del shared  # Its block may serve the sum below, now that both readers are joined.
    y = merged.sum(0)

workers = [torch.cuda.Stream() for _ in range(2)]
answers = torch.zeros(4, 1024).pin_memory()
previous = torch.cuda.current_stream()
for step in range(4):
    worker = workers[step % 2]
    worker.wait_stream(previous)
    with torch.cuda.stream(worker):
        x.fill_(step)
        graph.replay()
        answers[step].copy_(y, non_blocking=True)
    previous = worker
previous.synchronize()
print("outcome:", "right" if answers[:, 0].tolist() == [2, 8, 14, 20] else "wrong")
