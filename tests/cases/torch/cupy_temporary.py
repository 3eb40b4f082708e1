# A temporary of a captured CuPy expression returns to the memory pool, and each replay overwrites its next owner.
# expect: stale-address
import sys

import cupy

BUG = sys.argv[1:] == ["bug"]

with cupy.cuda.Stream(non_blocking=True) as stream:
    x = cupy.ones(1024, dtype=cupy.float32)
    scratch = cupy.multiply(x, x)
    y = cupy.add(scratch, x)
    stream.begin_capture()  # cause
    if BUG:
        cupy.add(cupy.multiply(x, x), x, out=y)
    else:
        cupy.add(cupy.multiply(x, x, out=scratch), x, out=y)
    graph = stream.end_capture()
    unrelated = cupy.zeros(1024, dtype=cupy.float32)
    x.fill(3)
    graph.launch(stream)
    print("outcome:", "right" if float(y[0]) == 12 and float(unrelated[0]) == 0 else "wrong")
