#!/usr/bin/env python3
"""Measures what recording costs, as ratios to the bare program from interleaved runs.

overhead.py GRAPHLINT gpu            needs a GPU and nvcc
overhead.py GRAPHLINT torch          needs PyTorch too
overhead.py GRAPHLINT sealing        the same; also records a million replays
overhead.py GRAPHLINT host PROGRAM   PROGRAM is the built bench_host_loops
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
Command = list[str]


def measure(command: Command) -> dict[str, float]:
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = (line.split() for line in output.splitlines() if not line.startswith("="))
    return {name: float(value) for name, value in rows}


def compare(program: Command, tools: dict[str, Command], repeats: int, once: dict[str, Command] | None = None) -> None:
    """`once` are whole commands that are too slow to repeat."""
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    runs = [(tool, [*prefix, *program]) for _ in range(repeats) for tool, prefix in {"bare": [], **tools}.items()]
    for tool, command in [*runs, *(once or {}).items()]:
        for name, value in measure(command).items():
            times[name][tool].append(value)
    for name, by_tool in times.items():
        bare = by_tool.pop("bare")
        base = statistics.median(bare)
        ratios = "".join(f"  {tool} {statistics.median(values) / base:.3f}x" for tool, values in by_tool.items())
        print(f"{name:24}bare {base:10.3f} us ({min(bare):.3f} to {max(bare):.3f}){ratios}", flush=True)


def build_loops(scratch: Path) -> str:
    subprocess.run(["nvcc", "-O2", "-g", "-arch=native", HERE / "gpu_loops.cu", "-o", scratch / "loops"], check=True)
    return str(scratch / "loops")


def build_subscriber(scratch: Path) -> Command:
    toolkit = Path(shutil.which("nvcc") or "").resolve().parents[1]
    roots = [toolkit, *(Path(entry) / "nvidia" for entry in sys.path if entry)]
    header = next(found for root in roots for found in root.rglob("cupti.h"))
    library = next(found for root in roots for found in root.rglob("libcupti.so*"))
    includes = [f"-I{toolkit / 'include'}", f"-I{header.parent}"]
    output = scratch / "subscriber.so"
    link = [str(library), f"-Wl,-rpath,{library.parent}", "-o", str(output)]
    subprocess.run(["g++", "-O2", "-shared", "-fPIC", *includes, str(HERE / "empty_subscriber.cpp"), *link], check=True)
    return ["env", f"CUDA_INJECTION64_PATH={output}"]


def gpu(recorder: Command, scratch: Path) -> None:
    loops = [build_loops(scratch)]
    sanitizer = ["compute-sanitizer", "--error-exitcode", "0", "--report-api-errors", "no", *loops, "3"]
    compare(loops, {"graphlint": recorder, "cupti": build_subscriber(scratch)}, 9, {"sanitizer": sanitizer})


def seconds(command: Command, env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **(env or {})})
    return time.perf_counter() - start


def sealing(graphlint: str, scratch: Path) -> None:
    """Checking a folder of raw logs does all that `run` does after the program has ended, bar compressing."""
    library = str(Path(graphlint).resolve().parents[1] / "lib/graphlint/libgraphlint_recorder.so")
    cases = HERE.parent / "tests/cases/clean"
    million = [build_loops(scratch), "replays", "1000000"]
    programs = {
        name: [sys.executable, str(cases / f"{name}.py")]
        for name in ("resnet_training", "llama_buckets", "compiled_trees")
    }
    for name, program in {**programs, "million_replays": million}.items():
        raw = scratch / name
        run = seconds(program, {"LD_PRELOAD": library, "GRAPHLINT_RAW_DIR": str(raw)})
        size = sum(len(log.read_bytes().rstrip(b"\0")) for log in raw.iterdir())
        print(
            f"{name:24}run {run:.2f} s  seal and check {seconds([graphlint, 'check', str(raw)]):.2f} s  raw {size} bytes"
        )
    trace = scratch / "million.trace"
    seconds([graphlint, "run", "--no-check", "-o", str(trace), "--", *million])
    print(
        f"{'million_replays':24}sealed {trace.stat().st_size} bytes  check {seconds([graphlint, 'check', str(trace)]):.3f} s"
    )


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    graphlint, mode, *program = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        recorder = [graphlint, "run", "--no-check", "-o", f"{folder}/bench.trace", "--"]
        if mode == "gpu":
            gpu(recorder, Path(folder))
        elif mode == "torch":
            steps = [sys.executable, str(HERE / "torch_loops.py")]
            compare(steps, {"graphlint": recorder, "cupti": build_subscriber(Path(folder))}, 3)
        elif mode == "sealing":
            sealing(graphlint, Path(folder))
        else:
            compare(program, {"graphlint": recorder}, 11)


if __name__ == "__main__":
    main()
