#!/usr/bin/env python3
"""Generates kernels whose accesses are known, and compares those with what `--probe footprints` records.

access_patterns.py GRAPHLINT [SEED]     needs a GPU and nvcc
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

KERNELS, LAUNCHES, BUFFER_BYTES = 96, 2, 1 << 20
TYPES = {1: "unsigned char", 2: "unsigned short", 4: "unsigned", 8: "unsigned long long", 16: "uint4"}

# How each is written, the sizes that it has, and what the trace calls it.
ACCESSES = [
    ("keep(*at);", (1, 2, 4, 8, 16), "read"),
    ("keep(__ldg(at));", (1, 4, 16), "read"),
    ("*at = {};", (1, 2, 4, 8, 16), "write"),
    ("atomicAdd(at, 1);", (4, 8), "atomic"),
    ("keep(atomicExch(at, 0));", (4, 8), "atomic"),
    ("copy_async(at);", (4, 8, 16), "read"),
]
PRELUDE = """
#include <cuda_pipeline.h>
#include <cstdio>
__shared__ uint4 sink[256];
template <class T> __device__ void keep(T value) { reinterpret_cast<T*>(sink)[threadIdx.x] = value; asm volatile("" ::: "memory"); }
template <class T> __device__ void copy_async(const T* from) {
  __pipeline_memcpy_async(sink + threadIdx.x, from, sizeof(T));
  __pipeline_commit();
  __pipeline_wait_prior(0);
}
"""


def make_access(rng, threads):
    """Returns a statement, its use, and the bytes that it touches."""
    statement, sizes, use = rng.choice(ACCESSES)
    size, active = rng.choice(sizes), rng.randint(1, threads)
    stride, width, pitch = rng.choice((1, 1, 2, 3, 17, 7919)), rng.choice((1, 5, 32, threads)), rng.randint(1, 300)
    first, items = rng.randrange(BUFFER_BYTES // size), BUFFER_BYTES // size
    place = f"({first} + i % {width} * {stride} + i / {width} * {pitch}) % {items}"
    indices = {(first + i % width * stride + i // width * pitch) % items for i in range(active)}
    code = f"if (i < {active}) {{ auto* at = reinterpret_cast<{TYPES[size]}*>(buffer) + {place}; {statement} }}"
    return code, use, {index * size + byte for index in indices for byte in range(size)}


def make_program(rng):
    """Returns its source, and for each kernel the bytes of each use."""
    source, launches, truths = PRELUDE, "", []
    for number in range(KERNELS):
        blocks, threads = rng.choice((1, 3, 40)), rng.choice((1, 33, 256))
        accesses = [make_access(rng, blocks * threads) for _ in range(rng.randint(1, 3))]
        body = '\n  asm volatile("" ::: "memory");\n  '.join(code for code, _, _ in accesses)
        source += f"""__global__ void kernel{number}(char* buffer, uint4* never) {{
  const long long i = blockIdx.x * blockDim.x + threadIdx.x;
  {body}
  __syncthreads();
  if (never != nullptr) *never = sink[i % 7];
}}
"""
        launches += f"  kernel{number}<<<{blocks}, {threads}, 0, stream>>>(buffer, nullptr);\n"
        truths.append({})
        for _, use, touched in accesses:
            truths[-1].setdefault(use, set()).update(touched)
    source += f"""int main() {{
  char* buffer; cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t exec;
  cudaMalloc(&buffer, {BUFFER_BYTES});
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
{launches}  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  for (int launch = 0; launch < {LAUNCHES}; ++launch) cudaGraphLaunch(exec, stream);
{launches}  std::printf("%llu\\n", reinterpret_cast<unsigned long long>(buffer));
  return cudaDeviceSynchronize();
}}
"""
    return source, truths


def number_in(value):
    return int(value, 0) if isinstance(value, str) else value


def bytes_of(kernel, base):
    touched = {}
    for one in kernel["ranges"]:
        address, width, count, pitch = (number_in(one[field]) for field in ("address", "width", "count", "pitch"))
        starts = (address - base + piece * pitch for piece in range(count))
        touched.setdefault(one["use"], set()).update(start + byte for start in starts for byte in range(width))
    return touched


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    graphlint = sys.argv[1]
    source, truths = make_program(random.Random(int(sys.argv[2]) if len(sys.argv) > 2 else 1))
    with tempfile.TemporaryDirectory() as folder:
        program, trace = Path(folder, "patterns"), Path(folder, "patterns.trace")
        program.with_suffix(".cu").write_text(source)
        subprocess.run(["nvcc", "-arch=native", program.with_suffix(".cu"), "-o", program], check=True)
        record = [graphlint, "run", "--probe", "footprints", "--no-check", "-o", trace, "--", program]
        base = int(subprocess.check_output(record))
        events = [json.loads(line) for line in subprocess.check_output([graphlint, "events", "--json", trace]).splitlines()]
    nodes = [event["fields"]["node"] for event in events if event["kind"] == "node-added"]
    seen = [event["fields"]["kernels"] for event in events if event["kind"] == "footprints-seen"]
    replayed = [(nodes.index(kernel["node"]), kernel) for kernels in seen[:LAUNCHES] for kernel in kernels]
    eager = list(enumerate(kernel for kernels in seen[LAUNCHES:] for kernel in kernels))
    wrong = [number for number, kernel in replayed + eager if bytes_of(kernel, base) != truths[number]]
    total = sum(len(touched) for truth in truths for touched in truth.values())
    print(f"{len(replayed)} replayed and {len(eager)} eager footprints of {KERNELS} kernels that touch {total} bytes")
    print(f"{len(wrong)} differ from the truth: {sorted(set(wrong))}")
    return 0 if not wrong and len(replayed) == LAUNCHES * KERNELS and len(eager) == KERNELS else 1


if __name__ == "__main__":
    sys.exit(main())
