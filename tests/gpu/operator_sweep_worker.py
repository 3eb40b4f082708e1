"""Runs one share of operator_sweep.py under the recorder: operator_sweep_worker.py RESULTS SHARE [LEFT_OUT...]"""

import contextlib
import ctypes
import itertools
import json
import sys
import types
import unittest
import warnings

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

results_path, share, *left_out = sys.argv[1:]
recorder = ctypes.CDLL(None)
DEVICE, POISON = "cuda", 0xA5

# Solvers and sparse libraries wait for the GPU where PyTorch's check for waits does not see it.
WAITS_UNSEEN = ("linalg.", "lu", "cholesky", "svd", "qr", "geqrf", "ormqr", "pinverse", "logdet", "sparse.", "pca_")


def tensors_in(value):
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def bytes_of(tensor):
    return torch.empty(0, dtype=torch.uint8, device=DEVICE).set_(tensor.untyped_storage())


def by_storage(value):
    dense = (t for t in tensors_in(value) if t.device.type == DEVICE and t.layout == torch.strided and t.numel())
    return {tensor.untyped_storage().data_ptr(): tensor for tensor in dense if not tensor._is_zerotensor()}


@contextlib.contextmanager
def refusing_waits():
    torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode("default")


def capture(step):
    tick = torch.zeros(1, device=DEVICE)
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin()
    try:
        tick.add_(1)  # many operators are views, and an empty graph is a finding
        return graph, step(), tick
    finally:
        graph.capture_end()


def changes_by_replay(name, step, inputs, blanks):
    given = by_storage([inputs, blanks])
    versions = {address: tensor._version for address, tensor in given.items()}
    graph, result, _tick = capture(step)
    modified = {address for address, tensor in given.items() if tensor._version != versions[address]}
    tensors = given | by_storage(result)
    for address in tensors.keys() - by_storage(inputs).keys():
        bytes_of(tensors[address]).fill_(POISON)
    before = {address: bytes_of(tensor).clone() for address, tensor in tensors.items()}
    graph.replay()
    changes = {}
    for index, (address, tensor) in enumerate(tensors.items()):
        label = f"{name}:{'argument' if address in given else 'result'}{index}"
        recorder.graphlint_v1_name_buffer(ctypes.c_void_p(address), label.encode())
        changed = not torch.equal(before[address], bytes_of(tensor))
        changes[label] = {"changed": changed, "counted_as_modified": address in modified}
    graph.reset()
    return changes


def copy_of(value):
    return tree_map_only(torch.Tensor, lambda t: t.detach().clone().requires_grad_(t.requires_grad), value)


def largest_sample(op, requires_grad):
    samples = itertools.islice(op.sample_inputs(DEVICE, torch.float32, requires_grad=requires_grad), 8)
    sample = max(samples, key=lambda one: sum(t.numel() for t in tensors_in(one.input)) * (not one.broadcasts_input))
    return copy_of(([sample.input, *sample.args], dict(sample.kwargs)))


# Each variant returns its step, the tensors that hold its inputs, and those that it is given only to fill.
def forward(op):
    arguments, options = inputs = largest_sample(op, False)
    return lambda: op(*arguments, **options), inputs, []


def in_place(op):
    arguments, options = inputs = largest_sample(op, False)
    return lambda: op.inplace_variant(*arguments, **options), inputs, []


def out(op):
    arguments, options = inputs = largest_sample(op, False)
    blanks = tree_map_only(torch.Tensor, torch.empty_like, op(*arguments, **options))
    return lambda: op(*arguments, **options, out=blanks), inputs, blanks


def backward(op):
    arguments, options = inputs = largest_sample(op, True)

    def outputs():
        return [tensor for tensor in tensors_in(op(*arguments, **options)) if tensor.requires_grad]

    seeds = [torch.rand_like(tensor) for tensor in outputs()]
    leaves = [tensor for tensor in tensors_in(inputs) if tensor.requires_grad]
    return lambda: torch.autograd.grad(outputs(), leaves, seeds, allow_unused=True), [inputs, seeds], []


def operator_cases():
    # The samples' module imports a test runner that is not needed here, and seeds the generator inside operators.
    sys.modules["expecttest"] = types.SimpleNamespace(TestCase=unittest.TestCase)
    from torch.testing._internal import common_methods_invocations as samples

    samples.wrapper_set_seed = lambda op, *arguments, **options: op(*arguments, **options)
    index, count = map(int, share.split("of"))
    for op in samples.op_db[index::count]:
        if op.name.startswith(WAITS_UNSEEN) or not op.supports_dtype(torch.float32, DEVICE):
            continue
        offered = {forward: True, backward: op.supports_autograd, in_place: op.inplace_variant, out: op.supports_out}
        for variant in filter(offered.get, offered):
            try:
                step, inputs, blanks = variant(op)
                with refusing_waits():
                    step()
                step, inputs, blanks = variant(op)  # the first run may have changed its inputs for good
            except Exception:
                continue  # it waits for the GPU, or the sample does not suit this variant
            yield op.full_name, variant.__name__, step, inputs, blanks


def model_cases():
    import transformers

    size = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4}
    tokens = {"input_ids": torch.randint(256, (2, 16), device=DEVICE)}
    causal = {**tokens, "attention_mask": torch.ones(16, 16, dtype=torch.bool, device=DEVICE).tril()[None, None]}
    images = {"pixel_values": torch.randn(2, 3, 32, 32, device=DEVICE, dtype=torch.bfloat16)}
    for kind, options, batch in [
        ("llama", {**size, "vocab_size": 256, "use_cache": False}, causal),
        ("gpt2", {"n_embd": 128, "n_layer": 2, "n_head": 4, "vocab_size": 256, "use_cache": False}, causal),
        ("gpt_neox", {**size, "vocab_size": 256, "use_cache": False}, causal),
        ("bert", {**size, "vocab_size": 256}, tokens),
        ("vit", {**size, "image_size": 32, "patch_size": 8}, images),
        ("convnext", {"hidden_sizes": [16, 32, 64, 128], "depths": [1, 1, 1, 1]}, images),
        ("resnet", {"embedding_size": 16, "hidden_sizes": [16, 32], "depths": [1, 1]}, images),
    ]:
        config = transformers.AutoConfig.for_model(kind, **options)
        model = transformers.AutoModel.from_config(config).to(DEVICE, torch.bfloat16).train()

        def step(model=model, batch=batch):
            model.zero_grad()
            model(**batch).last_hidden_state.float().square().mean().backward()

        step()
        model.zero_grad()
        yield kind, "model", step, [], []


def main():
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.cuda.set_stream(torch.cuda.Stream())
    with open(results_path, "w", buffering=1) as results:
        for subject, variant, step, inputs, blanks in model_cases() if share == "models" else operator_cases():
            case = {"name": f"{subject}/{variant}", "subject": subject, "variant": variant}
            if case["name"] in left_out:
                continue
            try:
                case["tensors"] = changes_by_replay(case["name"], step, inputs, blanks)
            except RuntimeError as error:
                case["refused"] = str(error.__context__ or error).splitlines()[0]
                torch.cuda.set_stream(torch.cuda.Stream())
                capture(lambda: None)  # until a capture ends well, the generator refuses to draw
            print(json.dumps(case), file=results)


main()
