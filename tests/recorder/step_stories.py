# Python programs whose steps reach the fake driver through ctypes. Each step that counts has one wait in it.
import ctypes
import sys
import threading

cuda = ctypes.CDLL(sys.argv[1])
stream, buffer = ctypes.c_void_p(), ctypes.c_void_p()
cuda.cuStreamCreate(ctypes.byref(stream), 1)
cuda.cuMemAlloc_v2(ctypes.byref(buffer), ctypes.c_size_t(4096))


def work():
    cuda.cuMemcpyDtoDAsync_v2(buffer, buffer, ctypes.c_size_t(4), stream)


def größe(depth=1, fails=False):
    work()
    if depth > 0:
        return größe(depth - 1, fails)
    cuda.cuStreamSynchronize(stream)  # cause: wait
    if fails:
        raise ValueError
    return None


class Base:
    def advance(self):
        größe()


class Trainer(Base):
    pass


class Schedule:
    def advance(self):
        work()


def loop():
    for _ in range(4):
        Trainer().advance()
        Schedule().advance()
        cuda.cuStreamSynchronize(stream)


def failing():
    for _ in range(4):
        try:
            größe(fails=True)
        except ValueError:
            cuda.cuStreamSynchronize(stream)


def thread():
    worker = threading.Thread(target=loop)
    worker.start()
    worker.join()


globals()[sys.argv[2]]()
