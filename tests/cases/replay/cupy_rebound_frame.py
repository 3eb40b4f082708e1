# Each frame becomes a new CuPy array, while the graph reads the first, which a list keeps alive.
# expect: unrefreshed-input
import sys

import cupy
import numpy

BUG = sys.argv[1] == "bug"


def upload(frame):
    return cupy.asarray(frame)  # cause


with cupy.cuda.Stream(non_blocking=True) as stream:
    frames = numpy.random.default_rng(0).random((7, 32, 32), numpy.float32)
    history, out, right = [upload(frames[0])], cupy.zeros((32, 32), cupy.float32), True
    cupy.sqrt(history[-1], out=out)
    stream.begin_capture()
    cupy.sqrt(history[-1], out=out)
    graph = stream.end_capture()
    for frame in frames[1:]:
        history.append(upload(frame))
        if not BUG:
            cupy.copyto(history[0], history[-1])
        graph.launch(stream)
        right &= numpy.allclose(out.get(), numpy.sqrt(frame), atol=1e-5)
    print("outcome:", "right" if right else "wrong")
