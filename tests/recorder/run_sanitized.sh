#!/bin/bash
# Runs the stories with threads, watched memory, failing calls and probes under a sanitized recorder, and checks that
# they were recorded.
# usage: run_sanitized.sh RECORDER PROGRAM
set -euo pipefail
raw=$(mktemp -d)
trap 'rm -rf "$raw"' EXIT
# The stories leave their graphs to the end of the process, and the recorder its state.
export ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 TSAN_OPTIONS=halt_on_error=1
for story in threads few-requests linked live-frame returned-frame throw arena other-device results file-size-limit \
  physical frees refusals opened-twice updatable failures scalars recapture; do
  # GCC 12's ThreadSanitizer cannot cope with a fully randomised address space.
  setarch -R env LD_PRELOAD="$1" GRAPHLINT_RAW_DIR="$raw/$story" "$2" $story
  grep -qa 'cu[A-Z]' "$raw/$story"/*.log
done
for story in nan-in-launch-3 some-padding nan-in-queued-launch nan-after-setter nan-in-child values-from-threads; do
  setarch -R env LD_PRELOAD="$1" GRAPHLINT_RAW_DIR="$raw/$story" GRAPHLINT_PROBES=progress,values FAKE_REAL_MEMORY=1 "$2" $story
  grep -qa float32 "$raw/$story"/*.log
done
setarch -R env LD_PRELOAD="$1" GRAPHLINT_RAW_DIR="$raw/measured" GRAPHLINT_PROBES=footprints FAKE_REAL_MEMORY=1 \
  GRAPHLINT_SANITIZER_LIBRARY=libcuda.so.1 FAKE_CUBIN="$(dirname "$0")/cubins/sm_90.cubin" "$2" stores-from-threads |
  grep -q 'error 0, [1-9]'
grep -qa free "$raw"/threads/*.log
