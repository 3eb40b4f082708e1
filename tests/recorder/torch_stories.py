# Programs for a real PyTorch without CUDA. A few of its CPU kernels are replaced by ones that also call the fake driver.
import contextlib
import ctypes
import sys
import threading
import warnings

import torch
from torch import nn

cuda, recorder = ctypes.CDLL(sys.argv[1]), ctypes.CDLL(None)


class Kernel(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("arguments", ctypes.c_size_t),
        ("is_library_kernel", ctypes.c_bool),
        ("last_argument_size", ctypes.c_size_t),
    ]


kernels = [Kernel(b"kernel%d" % count, count, False, 8) for count in range(8)]
stream, executable = ctypes.c_void_p(), ctypes.c_void_p()
cuda.cuStreamCreate(ctypes.byref(stream), 1)


def launch(*tensors):
    words = [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors]
    arguments = (ctypes.c_void_p * len(words))(*map(ctypes.addressof, words))
    cuda.cuLaunchKernel(ctypes.byref(kernels[len(words)]), 1, 1, 1, 32, 1, 1, 0, stream, arguments, None)


@contextlib.contextmanager
def capture():
    graph = ctypes.c_void_p()
    cuda.cuStreamBeginCapture_v2(stream, 0)
    yield
    cuda.cuStreamEndCapture(stream, ctypes.byref(graph))
    cuda.cuGraphInstantiateWithFlags(ctypes.byref(executable), graph, ctypes.c_ulonglong(0))


def mm(left, right):
    launch(left, right)
    return (left.unsqueeze(2) * right).sum(1)


def lerp_out(start, end, weight, *, out):
    out.resize_(start.shape)
    launch(start, end, out)
    return out


def foreach_add(tensors, scalar):
    launch(*tensors)


def fmod(left, right):
    launch(left)
    return left.clone()


def roll(tensor, shifts, dimensions):
    launch(tensor)
    mm_result = torch.mm(tensor, tensor)
    launch(tensor)
    return mm_result


@contextlib.contextmanager
def replaced_kernels():
    library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, kernel in {
            "mm": mm,
            "lerp.Scalar_out": lerp_out,
            "_foreach_add_.Scalar": foreach_add,
            "fmod.Tensor": fmod,
            "roll": roll,
        }.items():
            library.impl(name, kernel, "CPU")
    yield


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.down = nn.Linear(4, 8, bias=False), nn.Linear(8, 4, bias=False)
        self.register_buffer("count", torch.zeros(3, dtype=torch.int64))

    def forward(self, x):
        return x + self.down(self.up(x).relu())


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([Layer(), Layer()])

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        launch(x)  # as a kernel that is no operator
        return x


def operators():
    with replaced_kernels(), capture():
        wide = torch.ones(2, 2, 2, 2, 2, 6, dtype=torch.bfloat16)[..., ::2]
        torch.lerp(wide, wide, 0.25, out=torch.empty(0, dtype=torch.bfloat16))
        torch._foreach_add_([torch.ones(2), torch.ones(3)], 7)
        torch.fmod(torch.ones(5), torch.tensor(0.5))
        torch.roll(torch.ones(3, 3), [1, -2], [0, 1])
        launch(wide)


def modules():
    model = Model()
    with replaced_kernels(), capture():
        loss = model(torch.ones(2, 4)).sum()
        backward = threading.Thread(target=loss.backward)
        backward.start()
        backward.join()


def stale_weight():
    model = Model()
    for weight in model.parameters():
        recorder.graphlint_v1_block_allocated(ctypes.c_void_p(weight.data_ptr()), ctypes.c_size_t(128), None)
    with replaced_kernels(), capture(), torch.no_grad():
        model(torch.ones(2, 4))
    recorder.graphlint_v1_block_released(ctypes.c_void_p(model.layers[1].down.weight.data_ptr()))  # cause: weight
    cuda.cuGraphLaunch(executable, stream)


def long_eager_run():
    with replaced_kernels():
        x = torch.ones(2, 2)
        with capture():
            pass
        torch.mm(x, x)
        for _ in range(30_000):
            x.t()
        torch.fmod(x, x)
        with capture():
            torch.roll(x, [1], [0])


def one_launch():
    with capture():
        launch(kept := torch.ones(2) + 1)
    cuda.cuGraphLaunch(executable, stream)
    print("done", kept.tolist())


def host_effects():
    """Only the count is older than the capture, and changed by it."""
    count, shape, mirrored = torch.zeros(()), torch.zeros(2, 1), torch.zeros(4)
    with capture():
        launch()
        count.view(1).add_(1)  # cause: count
        mirrored.mul_(2)
        shape.t_()
        shape.clone()[0].add_(1)
        torch.tensor([1, 2]).add_(1)
        torch.from_numpy(shape.numpy().copy()).add_(1)
    for _ in range(3):
        cuda.cuGraphLaunch(executable, stream)
        mirrored.mul_(2)


def unusual_tensors():
    """Prints what a program can see of its tensors, its profile and its compiled graphs."""

    class Logged(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, arguments=(), options=None):
            print("subclass", getattr(function, "__name__", ""))
            return super().__torch_function__(function, types, arguments, options)

    def count_nodes(graph, _inputs):
        print("compiled", len(graph.graph.nodes))
        return graph

    torch.manual_seed(0)
    model, x = Model(), torch.randn(2, 4)
    model.layers[0].register_buffer("logged", torch.ones(2).as_subclass(Logged))
    with capture():
        with torch.profiler.profile(record_shapes=True) as profile:
            model(x).sum().backward()
        print(sorted((event.key, event.count) for event in profile.key_averages()))
        print([parameter.grad.sum().item() for parameter in model.parameters()])
        print(torch.compile(model.layers[1], backend=count_nodes, dynamic=True)(x))
        print(torch.compile(model.layers[1], backend="aot_eager")(x * 2))
        print(torch.sparse.mm(x.to_sparse(), x.t()), torch.vmap(torch.sin)(x), torch.ones(2, device="meta") + 1)
        print(torch.func.functionalize(lambda y: y.clone().add_(1))(x), x.as_subclass(Logged) + 1)
        with contextlib.suppress(RuntimeError):
            x @ x


globals()[sys.argv[2]]()
