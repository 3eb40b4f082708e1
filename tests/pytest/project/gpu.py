"""Graphs on the fake driver, for the tests that the plugin's own tests run."""

import ctypes
import os

cuda = ctypes.CDLL(os.environ["FAKE_LIBCUDA"])
Word = ctypes.c_uint64
stream = ctypes.c_void_p()


def allocate():
    if not stream:
        cuda.cuStreamCreate(ctypes.byref(stream), 1)
    buffer = Word()
    cuda.cuMemAlloc_v2(ctypes.byref(buffer), Word(4096))
    return buffer


class Graph:
    def __init__(self, while_capturing=lambda: None):
        self.table, self.output = allocate(), allocate()
        graph, self.executable = ctypes.c_void_p(), ctypes.c_void_p()
        cuda.cuStreamBeginCapture_v2(stream, 0)
        cuda.cuMemcpyDtoDAsync_v2(self.output, self.table, Word(16), stream)
        while_capturing()
        if cuda.cuStreamEndCapture(stream, ctypes.byref(graph)) != 0:
            raise RuntimeError("the capture failed")
        cuda.cuGraphInstantiateWithFlags(ctypes.byref(self.executable), graph, Word(0))
        cuda.cuGraphDestroy(graph)

    def grow(self):
        cuda.cuMemFree_v2(self.table)

    def replay(self):
        cuda.cuGraphLaunch(self.executable, stream)
        wait()

    def __del__(self, destroy=cuda.cuGraphExecDestroy):
        if self.executable:
            destroy(self.executable)


def wait():
    cuda.cuStreamSynchronize(stream)


def good():
    Graph().replay()


def bad():
    graph = Graph()
    graph.grow()
    graph.replay()
