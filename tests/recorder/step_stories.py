# Python programs whose steps reach the fake driver through ctypes. Each step that counts has one wait in it.
import ctypes
import itertools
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


def tokens():
    for _ in range(4):
        yield größe()


def halves():
    work()
    yield
    größe()
    yield


def generator():
    for _ in range(4):
        list(halves())
    for _ in itertools.chain(tokens(), tokens()):
        cuda.cuStreamSynchronize(stream)


def is_current_stream_capturing():
    return False


def checked():
    work()
    if not is_current_stream_capturing():
        cuda.cuStreamSynchronize(stream)


def guarded():
    for _ in range(4):
        checked()


def thread():
    worker = threading.Thread(target=loop)
    worker.start()
    worker.join()


globals()[sys.argv[2]]()
