#!/bin/bash
# Scores the cases about values and steps that need only PyTorch, on its CPU kernels behind the fake driver.
# usage: run_pretended.sh GRAPHLINT LIBCUDA
set -euo pipefail
cd "$(dirname "$0")/../cases"
torches=${GRAPHLINT_TEST_TORCHES:-}
if [ -z "$torches" ]; then
  echo "skipped: this needs GRAPHLINT_TEST_TORCHES, whose last PyTorch must be 2.9 or newer"
  [ -v GRAPHLINT_TEST_NO_SKIPS ] && exit 1
  exit 77
fi
traces=$(mktemp -d)
trap 'rm -rf "$traces"' EXIT
python=$(printf '%q ' "${torches##*:}" "$PWD/../recorder/site-packages/cuda/pretend.py" "$2")
needs_gpu='^(import|from) (cupy|jax|triton|transformers)|torch\.compile\('
mapfile -t alone < <(grep -LE "$needs_gpu" nan/*.py steps/*.py)
mapfile -t compared < <(grep -LE "$needs_gpu" replay/*.py)
./score.py "$1" "${alone[@]}" --python "$python" --keep "$traces"
FAKE_ROUNDING=1 ./score.py "$1" "${compared[@]}" --python "$python" --keep "$traces"
