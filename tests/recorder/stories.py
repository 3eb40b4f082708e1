# Python programs that reach the fake driver through ctypes. A `# cause: NAME` comment marks the expected line.
import ctypes
import sys
import threading

cuda = ctypes.CDLL(sys.argv[1])


class Kernel(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("arguments", ctypes.c_size_t), ("is_library_kernel", ctypes.c_bool)]


kernel, stream, table = Kernel(b"lookup", 1, False), ctypes.c_void_p(), ctypes.c_void_p()
cuda.cuStreamCreate(ctypes.byref(stream), 1)
cuda.cuMemAlloc_v2(ctypes.byref(table), ctypes.c_size_t(4096))


def begin():
    cuda.cuStreamBeginCapture_v2(stream, 0)
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(table))
    cuda.cuLaunchKernel(ctypes.byref(kernel), 1, 1, 1, 32, 1, 1, 0, stream, arguments, None)


def größe_ändern():
    yield cuda.cuMemFree_v2(table)  # cause: stale


def stale():
    graph, executable = ctypes.c_void_p(), ctypes.c_void_p()
    begin()
    cuda.cuStreamEndCapture(stream, ctypes.byref(graph))
    cuda.cuGraphInstantiateWithFlags(ctypes.byref(executable), graph, ctypes.c_ulonglong(0))
    worker = threading.Thread(target=lambda: list(größe_ändern()))
    worker.start()
    worker.join()
    cuda.cuGraphLaunch(executable, stream)


def model(is_fatal):
    try:
        {}["handled on the spot"]
    except KeyError:
        if is_fatal:
            raise ValueError("unsupported") from None  # cause: raise


def abandon():
    try:
        begin()
        model(True)
    except ValueError:
        model(False)


{"stale": stale, "raise": abandon}[sys.argv[2]]()
