# A solver restarts by rebinding its state, and the captured raw kernel keeps the block that CuPy's pool took back.
# expect: stale-address
import sys

import cupy

BUG = sys.argv[1:] == ["bug"]
decay = cupy.RawKernel('extern "C" __global__ void decay(float* state) { state[threadIdx.x] *= 0.5f; }', "decay")

with cupy.cuda.Stream(non_blocking=True) as stream:
    state = cupy.ones(256, dtype=cupy.float32)
    decay((1,), (256,), (state,))
    stream.begin_capture()
    decay((1,), (256,), (state,))
    graph = stream.end_capture()
    graph.launch(stream)
    if BUG:
        state = cupy.full(256, 8, dtype=cupy.float32)  # cause
    else:
        state.fill(8)
    for _ in range(2):
        graph.launch(stream)
    print("outcome:", "right" if float(state[0]) == 2 else "wrong")
