"""Finds the address or the CUDA handle behind a framework's object, without importing the framework."""

from contextlib import suppress


def address_of(buffer: object) -> int:
    if isinstance(buffer, int):
        return buffer
    # A tensor that requires a gradient refuses to give the array interface.
    if hasattr(buffer, "data_ptr"):
        return int(buffer.data_ptr())
    if (interface := getattr(buffer, "__cuda_array_interface__", None)) is not None:
        return int(interface["data"][0])
    if hasattr(buffer, "ptr"):
        return int(buffer.ptr)
    raise TypeError(f"a {type(buffer).__name__} is no tensor, CUDA array or address")


def handle_of(graph: object) -> int:
    if isinstance(graph, int):
        return graph
    if hasattr(graph, "graphExec") and hasattr(graph, "graph"):
        return int(graph.graphExec or graph.graph)
    if hasattr(graph, "capture_end"):
        return _handle_in_pytorch(graph)
    raise TypeError(f"a {type(graph).__name__} is no CUDA graph or handle")


def _handle_in_pytorch(graph: object) -> int:
    """PyTorch has the first once the graph is instantiated, and the second only with `keep_graph=True`."""
    for method in "raw_cuda_graph_exec", "raw_cuda_graph":
        with suppress(AttributeError, RuntimeError):
            return int(getattr(graph, method)())
    raise ValueError("the graph's capture has not ended, or this PyTorch is too old to give its handle")
