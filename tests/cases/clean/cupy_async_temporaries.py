# CuPy temporaries come from the stream-ordered allocator, so the graph allocates and frees them itself.
import cupy


def step(x, y):
    cupy.add(cupy.multiply(cupy.add(x, x), x), x, out=y)


with cupy.cuda.Stream(non_blocking=True) as stream:
    x, y = cupy.ones(1024, dtype=cupy.float32), cupy.zeros(1024, dtype=cupy.float32)
    with cupy.cuda.using_allocator(cupy.cuda.malloc_async):
        step(x, y)
        stream.begin_capture()
        step(x, y)
        graph = stream.end_capture()
    right = True
    for value in range(4):
        cupy.copyto(x, cupy.full(1024, value, dtype=cupy.float32))
        graph.launch(stream)
        right &= float(y[0]) == 2 * value**2 + value
        cupy.get_default_memory_pool().free_all_blocks()
    print("outcome:", "right" if right else "wrong")
