"""Uses the Python package on stand-ins for the frameworks' objects.

Usage: naming_stories.py LIBCUDA STORY
"""

import ctypes
import sys
from types import SimpleNamespace

import graphlint
from kernel_stories import allocate, capture, cuda, stream


def refuse() -> int:
    raise RuntimeError("not now")


def kinds() -> None:
    graphlint.name_buffer(0x1000, "address")
    graphlint.name_buffer(SimpleNamespace(data_ptr=lambda: 0x2000), "tensor")
    graphlint.name_buffer(SimpleNamespace(__cuda_array_interface__={"data": (0x3000, False)}), "array")
    graphlint.name_buffer(SimpleNamespace(ptr=0x4000), "Größe \udcff")
    graphlint.name_graph(1, "handle")
    graphlint.name_graph(SimpleNamespace(graph=9, graphExec=2), "cupy")
    graphlint.name_graph(SimpleNamespace(capture_end=None, raw_cuda_graph_exec=lambda: 3, raw_cuda_graph=refuse), "run")
    graphlint.name_graph(
        SimpleNamespace(capture_end=None, raw_cuda_graph_exec=refuse, raw_cuda_graph=lambda: 4), "kept"
    )


def mistakes() -> None:
    graphlint.name_buffer([], "list")
    graphlint.name_buffer(SimpleNamespace(data_ptr=refuse), "sparse")
    graphlint.name_graph(SimpleNamespace(capture_end=None), "early")
    graphlint.name_buffer(1 << 70, "x" * 1_000_000)
    print("recorded:", graphlint.is_recorded())


def stale() -> None:
    table = allocate()
    executable = capture("lookup", [table])
    graphlint.name_buffer(table + 64, "block_table")
    graphlint.name_graph(executable.value, "decode_step")
    cuda.cuMemFree_v2(ctypes.c_uint64(table))  # cause: named
    cuda.cuGraphLaunch(executable, stream)


{story.__name__: story for story in (kinds, mistakes, stale)}[sys.argv[2]]()
