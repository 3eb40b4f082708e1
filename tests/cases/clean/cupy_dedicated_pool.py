# CuPy temporaries come from a memory pool that serves only the capture and lives as long as the graph.
import cupy


def step(x, y):
    cupy.add(cupy.multiply(cupy.add(x, x), x), x, out=y)


with cupy.cuda.Stream(non_blocking=True) as stream:
    x, y = cupy.ones(1024, dtype=cupy.float32), cupy.zeros(1024, dtype=cupy.float32)
    step(x, y)
    graph_pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(graph_pool.malloc):
        stream.begin_capture()
        step(x, y)
        graph = stream.end_capture()
    right = True
    for value in range(4):
        unrelated = cupy.zeros(1024, dtype=cupy.float32)
        x.fill(value)
        graph.launch(stream)
        right &= float(y[0]) == 2 * value**2 + value and float(unrelated[0]) == 0
    print("outcome:", "right" if right else "wrong")
