# A CuPy step takes the root of a variance that cancellation has made negative.
# expect: nan-in-replay
# says: launch 3
# flags: --probe values
import sys

import cupy

squares, mean, spread, total = (cupy.ones(32, cupy.float32) for _ in range(4))
floor = -1.0 if sys.argv[1] == "bug" else 0.0


def step():
    cupy.multiply(mean, mean, out=spread)
    cupy.subtract(squares, spread, out=spread)
    cupy.maximum(spread, floor, out=spread)
    cupy.sqrt(spread, out=spread)  # cause
    cupy.add(spread, mean, out=total)


step()
cupy.cuda.Device().synchronize()
with cupy.cuda.Stream(non_blocking=True) as stream:
    stream.begin_capture()
    step()
    graph = stream.end_capture()
    for square in (2, 1, 0.999):
        squares.fill(square)
        graph.launch()
    print("outcome:", "right" if (total.get() == 1).all() else "wrong")
