#!/usr/bin/env bash
# Build embedded_model against the libtorch inside the active Python's torch package.
# PYTHON, CXX and CUDA_ARCH (default: native) override the interpreter, the compiler and the GPU architecture.
set -euo pipefail

output=${1:?usage: build.sh OUTPUT}
here=$(cd "$(dirname "$0")" && pwd)
cxx=${CXX:-g++}
nvcc=$(command -v nvcc) || { echo "build.sh: nvcc is not on PATH" >&2; exit 1; }
cuda=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
found=$("${PYTHON:-python3}" -c 'import torch; print(int(torch.compiled_with_cxx11_abi()), torch.__path__[0])')
read -r abi torch <<<"$found"

objects=$(mktemp -d)
trap 'rm -rf "$objects"' EXIT

"$nvcc" -ccbin "$cxx" -g -arch="${CUDA_ARCH:-native}" -c "$here/clamp.cu" -o "$objects/clamp.o"
"$cxx" -std=c++20 -g -Wall -D_GLIBCXX_USE_CXX11_ABI="$abi" -isystem "$torch/include" -isystem "$cuda/include" \
  -c "$here/embedded_model.cpp" -o "$objects/embedded_model.o"
# libtorch finds its own dependencies at run time, so the linker need not.
"$nvcc" -ccbin "$cxx" -arch="${CUDA_ARCH:-native}" "$objects"/*.o -o "$output" \
  -L"$torch/lib" -ltorch_cuda -ltorch_cpu -lc10_cuda -lc10 -Xlinker -rpath,"$torch/lib",--allow-shlib-undefined
