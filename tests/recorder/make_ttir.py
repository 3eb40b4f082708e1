"""Writes the TTIR of these kernels to ttir/VERSION/, with the installed Triton. It needs no GPU."""

import re
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, CompiledKernel


@triton.jit
def add(left, right, total, spare, offset, scale):
    at = offset + tl.arange(0, 64)
    tl.store(total + at, tl.load(total + at) + (tl.load(left + at) + tl.load(right + at)) * scale)


@triton.jit
def paged(out, cache, table, lengths, copy, most):
    lanes = tl.arange(0, 64)
    length = tl.load(lengths + tl.program_id(0))
    total = tl.zeros([64], tl.float32)
    for start in range(0, most, 64):
        page = tl.load(table + start // 64).to(tl.int64)
        at = (page * 64 + lanes[:, None]) * 64 + lanes[None, :]
        total += tl.sum(tl.load(cache + at, mask=(start + lanes < length)[:, None], other=0.0), 0)
    tl.store(out + lanes, total)
    if length >= 0:
        tl.store(copy + length * 64 + lanes, total)


@triton.jit
def walk(source, target, counter, lock, count):
    sources, targets = source + tl.arange(0, 64), target + tl.arange(0, 64)
    for _ in range(count):
        tl.store(targets, tl.load(sources))
        sources += 64
        targets += 64
    tl.atomic_add(counter, 1)
    tl.atomic_cas(lock, 0, 1)


@triton.jit
def ragged(values, bounds, chain, out):
    total = 0.0
    link = 0
    for at in range(tl.load(bounds), tl.load(bounds + 1)):
        total += tl.load(values + at)
        link = tl.load(chain + link)
    tl.store(out, total + link)


@triton.jit
def choose(first, second, third, fourth, flag):
    if flag > 0:
        source = first + tl.atomic_add(third, 1)
    else:
        source = second
    tl.store(fourth.to(tl.pointer_type(tl.int32)), tl.load(source).to(tl.int32))


@triton.jit
def swap(front, back, count):
    for _ in range(count):
        tl.store(back, tl.load(front) + 1)
        front, back = back, front


@triton.jit
def blocks(source, target, rows, stride):
    tile = tl.make_block_ptr(source, (rows, 64), (stride, 1), (0, 0), (16, 64), (1, 0))
    total = tl.zeros([16, 64], tl.float32)
    for _ in range(0, rows, 16):
        total += tl.load(tile)
        tile = tl.advance(tile, (16, 0))
    tl.store(tl.make_block_ptr(target, (16, 64), (64, 1), (0, 0), (16, 64), (1, 0)), total)


@triton.jit
def descriptors(source, target, rows):
    tiles = tl.make_tensor_descriptor(source, [rows, 64], [64, 1], [16, 64])
    tl.make_tensor_descriptor(target, [rows, 64], [64, 1], [16, 64]).store([0, 0], tiles.load([16, 0]))


@triton.jit
def described(tiles, out):
    tl.store(out + tl.arange(0, 16), tl.sum(tiles.load([0, 0]), 1))


@triton.jit
def addresses(address, table, leaked, kept, out):
    value = tl.load(address.to(tl.pointer_type(tl.float32))) + tl.load(leaked)
    tl.store(tl.load(table).to(tl.pointer_type(tl.float32)), value)
    tl.store(out, leaked.to(tl.int64))
    tl.store(out + 1, kept)


@triton.jit(noinline=True)
def clear(target):
    tl.store(target, 0.0)


@triton.jit
def opaque(called, assembled, looped, plain):
    clear(called)
    value = tl.inline_asm_elementwise("{ ld.global.f32 $0, [$1]; }", "=r,l", [assembled], tl.float32, False, 1)
    while tl.load(looped) > value:
        looped += 1
        value += 1
    tl.store(plain, value)


@triton.jit
def early(slots, out, count):
    if tl.program_id(0) >= count:
        return
    tl.store(out + tl.load(slots), 1.0)


SIGNATURES = {
    add: "*fp32 *fp32 *fp32 *bf16 i64 fp32",
    paged: "*fp32 *fp32 *i32 *i32 *fp32 i32",
    walk: "*fp16 *fp16 *i32 *i32 i32",
    ragged: "*fp32 *i32 *i32 *fp32",
    choose: "*fp32 *fp32 *i32 *fp32 i32",
    swap: "*fp32 *fp32 i32",
    blocks: "*fp32 *fp32 i32 i64",
    addresses: "i64 *i64 *fp32 i64 *i64",
    opaque: "*fp32 *fp32 *i32 *fp32",
    early: "*i32 *fp32 i32",
}
if hasattr(tl, "make_tensor_descriptor"):
    SIGNATURES |= {descriptors: "*fp32 *fp32 i32", described: "tensordesc<fp32[16,64]> *fp32"}


def compiled(kernel: triton.JITFunction) -> CompiledKernel:
    keys = kernel.arg_names if hasattr(tl, "make_tensor_descriptor") else range(len(kernel.arg_names))
    signature = dict(zip(keys, SIGNATURES[kernel].split(), strict=True))
    return triton.compile(ASTSource(kernel, signature), target=GPUTarget("cuda", 90, 32))


if __name__ == "__main__":
    folder = Path(__file__).parent / "ttir" / triton.__version__
    folder.mkdir(parents=True, exist_ok=True)
    for kernel in SIGNATURES:
        text = re.sub(r'"/[^"]*/', '"', compiled(kernel).asm["ttir"])
        (folder / f"{kernel.__name__}.ttir").write_text(text)
