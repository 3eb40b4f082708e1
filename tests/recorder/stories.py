# Python programs that reach the fake driver through ctypes. A `# cause: NAME` comment marks the expected line.
import ctypes
import gc
import sys
import threading
import types

cuda = ctypes.CDLL(sys.argv[1])


class Kernel(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("arguments", ctypes.c_size_t),
        ("is_library_kernel", ctypes.c_bool),
        ("last_argument_size", ctypes.c_size_t),
    ]


kernel, stream, table = Kernel(b"lookup", 1, False, 8), ctypes.c_void_p(), ctypes.c_void_p()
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


def library_thread():
    graph, executable = ctypes.c_void_p(), ctypes.c_void_p()
    begin()
    cuda.cuStreamEndCapture(stream, ctypes.byref(graph))
    cuda.cuGraphInstantiateWithFlags(ctypes.byref(executable), graph, ctypes.c_ulonglong(0))
    worker = threading.Thread(target=cuda.cuMemFree_v2, args=(table,))
    worker.start()  # cause: thread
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


def import_fake_cupy():
    """Has the few names that the adapter uses, and returns the hooks that were entered."""
    hooks = []

    class MemoryHook:
        def __enter__(self):
            hooks.append(self)

    class Pointer:
        def __init__(self, mem, offset):
            self.mem, self.ptr = mem, mem.ptr + offset

    class PinnedMemoryPool:
        def malloc(self, size):
            return Pointer(types.SimpleNamespace(ptr=0x9000, size=size), 0)

    allocators = []
    module = sys.modules["cupy.cuda"] = types.SimpleNamespace(
        MemoryHook=MemoryHook,
        PinnedMemoryPool=PinnedMemoryPool,
        get_allocator=lambda: None,
        set_pinned_memory_allocator=allocators.append,
    )
    hasattr(ctypes.pythonapi, "PyInit_memory_hook")
    module.set_pinned_memory_allocator(PinnedMemoryPool().malloc)
    return hooks[0], allocators[0]


def blocks():
    hook, allocate_pinned = import_fake_cupy()

    class Array:
        def __init__(self, address):
            self.address = address
            hook.malloc_postprocess(mem_ptr=address, mem_size=16)

        def __del__(self):
            hook.free_preprocess(mem_ptr=self.address)
            if self.address == 0x2000:  # another thread frees while the collector runs on this one
                other = threading.Thread(target=Array, args=(0x3000,))
                other.start()
                other.join()

    Array(0x1000)
    cycle = Array(0x2000)
    cycle.itself = cycle
    del cycle
    gc.collect()
    allocate_pinned(16)


{"stale": stale, "thread": library_thread, "raise": abandon, "blocks": blocks}[sys.argv[2]]()
