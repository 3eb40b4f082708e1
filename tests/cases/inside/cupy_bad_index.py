# A CuPy kernel reads its table unchecked, and the third index is far past it.
# expect: replay-fault
# flags: --probe progress
# says: launch 3
import sys

import cupy

look_up = cupy.ElementwiseKernel("raw float32 table, int64 at", "float32 out", "out = table[at]", "look_up")
table, index, out = cupy.ones(64, cupy.float32), cupy.zeros(32, cupy.int64), cupy.zeros(32, cupy.float32)


def step():
    cupy.add(table, 1, out=table)
    look_up(table, index, out)  # cause
    cupy.multiply(out, 2, out=out)


step()
cupy.cuda.Device().synchronize()
with cupy.cuda.Stream(non_blocking=True) as stream:
    stream.begin_capture()
    step()
    graph = stream.end_capture()
    try:
        for at in (1, 2, 1 << 40 if sys.argv[1] == "bug" else 3):
            index.fill(at)
            graph.launch()
        print("outcome:", "right" if out[0].item() == 10 else "wrong")
    except RuntimeError as error:
        print("outcome: error", error)
