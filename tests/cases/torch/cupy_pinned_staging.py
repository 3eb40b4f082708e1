# A captured upload reads a staging array that goes back to CuPy's pinned pool.
# expect: stale-host-address
import sys

import cupy
import cupyx
from cupy.cuda import runtime

BUG = sys.argv[1:] == ["bug"]

with cupy.cuda.Stream(non_blocking=True) as stream:
    x = cupy.zeros(1024, dtype=cupy.float32)
    staging = cupyx.zeros_pinned(1024, dtype=cupy.float32)
    stream.begin_capture()
    # ndarray.set() refuses to run in a capture.
    runtime.memcpyAsync(x.data.ptr, staging.ctypes.data, x.nbytes, runtime.memcpyHostToDevice, stream.ptr)
    graph = stream.end_capture()
    if BUG:
        staging = cupyx.empty_pinned(1024, dtype=cupy.float32)  # cause
    staging[:] = 7
    graph.launch(stream)
    print("outcome:", "right" if float(x[0]) == 7 else "wrong")
