"""Gives buffers and graphs your own names in graphlint's reports.

Outside `graphlint run` these functions do nothing. They never raise: what cannot be named is said on standard error.
"""

import ctypes
import sys
from collections.abc import Callable

from graphlint._handles import address_of, handle_of

__all__ = ["is_recorded", "name_buffer", "name_graph"]

_Namer = Callable[[int, bytes], None]


def _find_namer(symbol: str) -> _Namer | None:
    """A function behind <graphlint/graphlint.h>, which only the preloaded recorder defines."""
    if sys.platform != "linux" or not hasattr(process := ctypes.CDLL(None), symbol):
        return None
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)((symbol, process))


_buffer_namer = _find_namer("graphlint_v1_name_buffer")
_graph_namer = _find_namer("graphlint_v1_name_graph")


def _name(namer: _Namer | None, locate: Callable[[object], int], subject: object, name: str) -> None:
    if namer is None:
        return
    try:
        namer(locate(subject), str(name).encode(errors="replace"))
    except Exception as error:  # a program must not fail only when it is recorded
        print(f"graphlint: nothing was named {name!r}: {error}", file=sys.stderr)


def is_recorded() -> bool:
    """Whether this process runs under graphlint."""
    return _buffer_namer is not None


def name_buffer(buffer: object, name: str) -> None:
    """Names the whole allocation or block that holds `buffer`, until it is freed.

    `buffer` is a PyTorch tensor or storage, anything with `__cuda_array_interface__` or `ptr`, or an address.
    """
    _name(_buffer_namer, address_of, buffer, name)


def name_graph(graph: object, name: str) -> None:
    """Names a graph whose capture has ended.

    `graph` is a `torch.cuda.CUDAGraph`, a `cupy.cuda.Graph`, or the value of a `cudaGraph_t` or `cudaGraphExec_t`.
    """
    _name(_graph_namer, handle_of, graph, name)
