# A raw kernel has no bounds check, so its last block of threads writes into the next array of CuPy's pool.
# expect: buffer-overrun
# flags: --probe footprints
import sys

import cupy

SOURCE = """extern "C" __global__ void count(float* out, int size) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < size) out[at] = at;
}"""

cupy.empty(1 << 18, cupy.float32)  # the pool cuts both arrays from this one's memory
out, neighbour = cupy.zeros(1152, cupy.float32), cupy.zeros(1024, cupy.float32)
count = cupy.RawKernel(SOURCE, "count")
count((1,), (32,), (out, cupy.int32(32)))
cupy.cuda.Device().synchronize()
with cupy.cuda.Stream(non_blocking=True) as stream:
    stream.begin_capture()
    count((2,), (1024,), (out, cupy.int32(2048 if sys.argv[1] == "bug" else out.size)))  # cause
    graph = stream.end_capture()
    graph.launch()
    print("outcome:", "right" if out[-1].get() == 1151 and not neighbour.get().any() else "wrong")
