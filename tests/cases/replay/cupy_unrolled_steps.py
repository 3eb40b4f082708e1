# A CuPy stencil swaps its two fields after each step, so one graph holds two steps.
# needs: reference
import os

import cupy
import numpy

EAGER, SIZE = os.environ.get("CASE_EAGER") == "1", 256
diffuse = cupy.RawKernel(
    """extern "C" __global__ void diffuse(const float* now, float* next, int size) {
      const int at = threadIdx.x;
      next[at] = 0.5f * now[at] + 0.25f * (now[(at + 1) % size] + now[(at + size - 1) % size]);
    }""",
    "diffuse",
)


def advance(steps):
    for _ in range(steps):
        diffuse((1,), (SIZE,), (*fields, numpy.int32(SIZE)))
        cupy.add(fields[1], source, out=fields[1])
        fields.reverse()


with cupy.cuda.Stream(non_blocking=True) as stream:
    wanted, heat = numpy.random.default_rng(0).random((2, SIZE), numpy.float32)
    fields, source, right = [cupy.zeros(SIZE, cupy.float32) for _ in range(2)], cupy.asarray(heat), True
    if not EAGER:
        advance(2)
        stream.begin_capture()
        advance(2)
        graph = stream.end_capture()
    fields[0].set(wanted)
    for _ in range(3):
        for _ in range(2):
            advance(2) if EAGER else graph.launch(stream)
        for _ in range(4):
            wanted = 0.5 * wanted + 0.25 * (numpy.roll(wanted, 1) + numpy.roll(wanted, -1)) + heat
        right &= numpy.allclose(fields[0].get(), wanted, atol=1e-4)
    print("outcome:", "right" if right else "wrong")
