"""Stand-ins for Triton, Inductor and CuPy, which load a module from the frames that the real ones do.

Usage: kernel_stories.py LIBCUDA STORY [ARGUMENT]
"""

import ctypes
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

TTIR = Path(__file__).parent / "ttir"
SCRATCH = [0, 0]  # the parameters that Triton adds to every kernel

cuda = ctypes.CDLL(sys.argv[1])
module, stream = ctypes.c_void_p(), ctypes.c_void_p()
cuda.cuStreamCreate(ctypes.byref(stream), 1)


class Kernel(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("arguments", ctypes.c_size_t),
        ("is_library_kernel", ctypes.c_bool),
        ("last_argument_size", ctypes.c_size_t),
    ]


kernels: list[Kernel] = []  # kept, since a kernel's handle is its address


def load_from(file: str, function: str, first_argument: object, path: bytes | None = None) -> None:
    load = cuda.cuModuleLoad if path else cuda.cuModuleLoadData
    scope: dict[str, Any] = {"load": load, "arguments": (ctypes.byref(module), path or b"image")}
    exec(compile(f"def {function}(first): assert load(*arguments) == 0", f"site-packages/{file}", "exec"), scope)
    scope[function](first_argument)


def load_as_triton(compiled: object) -> None:
    load_from("triton/compiler/compiler.py", "_init_handles", compiled)


def load_as_inductor(path: bytes) -> None:
    load_from("torch/_inductor/runtime/static_triton_launcher.py", "load_kernel", None, path)


def load_as_cupy(source: object) -> None:
    load_from("cupy/cuda/compiler.py", "_compile_with_cache_cuda", source)


def compiled_from(fixture: str, **signature: str) -> SimpleNamespace:
    return SimpleNamespace(asm={"ttir": (TTIR / fixture).read_text()}, src=SimpleNamespace(signature=signature))


def allocate() -> int:
    address = ctypes.c_uint64()
    cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(4096))
    return address.value


def launch(name: str, values: list[int]) -> None:
    kernels.append(Kernel(name.encode(), len(values), False, 8))
    words = [ctypes.c_uint64(value) for value in values]
    arguments = (ctypes.c_void_p * len(words))(*map(ctypes.addressof, words))
    cuda.cuLaunchKernel(ctypes.byref(kernels[-1]), 1, 1, 1, 32, 1, 1, 0, stream, arguments, None)


def capture(name: str, values: list[int]) -> ctypes.c_void_p:
    graph, executable = ctypes.c_void_p(), ctypes.c_void_p()
    cuda.cuStreamBeginCapture_v2(stream, 0)
    launch(name, values)
    cuda.cuStreamEndCapture(stream, ctypes.byref(graph))
    cuda.cuGraphInstantiateWithFlags(ctypes.byref(executable), graph, ctypes.c_ulonglong(0))
    return executable


def triton() -> None:
    load_as_triton(compiled_from("3.6.0/early.ttir"))
    launch("early", [0, 0, 0, *SCRATCH])


def unnamed() -> None:
    load_as_triton(compiled_from("unnamed.ttir", source="*fp32", BLOCK="constexpr", target="*fp32"))
    launch("copy", [0, 0])
    load_as_triton(compiled_from("unnamed.ttir", source="*fp32", stride="i32", target="*fp32"))
    launch("copy", [0, 0])


def inductor() -> None:
    shutil.copy(TTIR / "3.6.0/early.ttir", "early.ttir")
    load_as_inductor(b"early.cubin")
    launch("early", [0, 0, 0, *SCRATCH])


def cupy() -> None:
    load_as_cupy('// Größe\nextern "C" __global__ void scale(const float* x, float* y, int n) { y[n] = x[n]; }')
    launch("scale", [0, 0, 0])


def cupy_download() -> None:
    load_as_cupy('extern "C" __global__ void fill(CArray<float, 1, 1, 1> y) { y[0] = 1; }')
    kernels.append(Kernel(b"fill", 1, False, 32))
    array, host = (ctypes.c_uint64 * 4)(allocate(), 8, 8, 4), ctypes.create_string_buffer(16)
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(array))
    cuda.cuLaunchKernel(ctypes.byref(kernels[-1]), 1, 1, 1, 32, 1, 1, 0, stream, arguments, None)
    for address in array[0], array[0] + 16, allocate():
        cuda.cuMemcpyDtoHAsync_v2(host, ctypes.c_uint64(address), ctypes.c_size_t(16), stream)
    cuda.cuStreamSynchronize(stream)


def strangers() -> None:
    load_as_triton(compiled_from("3.6.0/early.ttir"))
    launch("other", [0, 0, 0])
    launch("early", [0, 0])
    cuda.cuModuleUnload(module)
    launch("early", [0, 0, 0])


def refused_unload() -> None:
    load_as_triton(compiled_from("3.6.0/early.ttir"))
    cuda.fake_refuse_next()
    cuda.cuModuleUnload(module)
    launch("early", [0, 0, 0])


def unreadable() -> None:
    odd_ones = None, 7, SimpleNamespace(asm=[]), SimpleNamespace(asm={1: 2, "ttir": b""}), SimpleNamespace(asm={})
    for compiled in odd_ones:
        load_as_triton(compiled)
    Path("folder.ttir").mkdir(exist_ok=True)
    for path in b"missing.cubin", b"folder.cubin":
        load_as_inductor(path)
    load_as_cupy(None)
    launch("early", [0, 0, 0])


def freed_input() -> None:
    load_as_triton(compiled_from("3.6.0/add.ttir"))
    left, right, total, spare = (allocate() for _ in range(4))
    executable = capture("add", [left, right, total, spare, 0, 0, *SCRATCH])
    cuda.cuMemFree_v2(ctypes.c_uint64(spare))
    cuda.cuMemFree_v2(ctypes.c_uint64(right))  # cause: input
    cuda.cuGraphLaunch(executable, stream)


def host_addresses() -> None:
    """Passes a host address as the argument at the given position."""
    host = ctypes.create_string_buffer(64)
    load_as_triton(compiled_from("3.6.0/addresses.ttir"))
    capture("addresses", [ctypes.addressof(host) if index == int(sys.argv[3]) else 0 for index in range(5)])


STORIES = (
    triton,
    unnamed,
    inductor,
    cupy,
    cupy_download,
    strangers,
    refused_unload,
    unreadable,
    freed_input,
    host_addresses,
)

if __name__ == "__main__":
    {story.__name__: story for story in STORIES}[sys.argv[2]]()
