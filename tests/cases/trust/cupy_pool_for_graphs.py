# One CuPy pool serves the warm-up and the capture of each of two sizes, and nothing else.
import cupy

pool, graphs = cupy.cuda.MemoryPool(), []
with cupy.cuda.Stream(non_blocking=True) as stream:
    for size in (1024, 512):
        x, y = cupy.ones(size), cupy.zeros(size)
        with cupy.cuda.using_allocator(pool.malloc):
            cupy.add((x + 1) * 3, x, out=y)
            stream.begin_capture()
            cupy.add((x + 1) * 3, x, out=y)
            graphs.append((stream.end_capture(), x, y))
    right = True
    for graph, x, y in graphs:
        x.fill(2)
        graph.launch(stream)
        right &= float(y[0]) == 11
print("outcome:", "right" if right else "wrong")
