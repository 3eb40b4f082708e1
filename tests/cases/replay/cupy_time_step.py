# A CuPy solver shortens its time step as it goes, and hands it to a kernel as a number.
# expect: frozen-argument
# needs: reference
import os
import sys

import cupy
import numpy

BUG, EAGER = sys.argv[1] == "bug", os.environ.get("CASE_EAGER") == "1"


def step(dt):
    cupy.sin(angle, out=change)
    cupy.multiply(change, numpy.float32(dt) if BUG else on_device, out=change)  # cause
    cupy.subtract(angle, change, out=angle)


with cupy.cuda.Stream(non_blocking=True) as stream:
    wanted = numpy.linspace(0.1, 3, 512, dtype=numpy.float32)
    angle, change, on_device = cupy.asarray(wanted), cupy.zeros(512, cupy.float32), cupy.zeros(1, cupy.float32)
    step(0)
    if not EAGER:
        stream.begin_capture()
        step(0.2)
        graph = stream.end_capture()
    for dt in (0.2, 0.2, 0.1, 0.05):
        on_device.fill(dt)
        step(dt) if EAGER else graph.launch(stream)
        wanted = wanted - dt * numpy.sin(wanted)
    print("outcome:", "right" if numpy.allclose(angle.get(), wanted, atol=1e-4) else "wrong")
