#!/usr/bin/env python3
"""Measures what recording costs, as ratios to the bare program.

overhead.py GRAPHLINT gpu [RUNS]              needs a GPU and nvcc
overhead.py GRAPHLINT gpu-footprints [RUNS]   the same with --probe footprints, after the launches that it measures
overhead.py GRAPHLINT torch [RUNS]            needs PyTorch too
overhead.py GRAPHLINT torch-probes [RUNS]     the same with each probe, beside memcheck and DebugMode with tensor hashes
overhead.py GRAPHLINT gpu-others              an empty CUPTI subscriber and memcheck on the native loops
overhead.py GRAPHLINT whole COMMAND...        a whole run with --probe footprints and under memcheck, against an ordinary one
overhead.py GRAPHLINT sealing                 needs PyTorch; also records a million replays
overhead.py GRAPHLINT host PROGRAM            PROGRAM is the built bench_host_loops
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

HERE = Path(__file__).resolve().parent
Command = list[str]
MEMCHECK = ["compute-sanitizer", "--error-exitcode", "0", "--report-api-errors", "no", "--log-file", os.devnull]


class Server(subprocess.Popen[str]):
    """A program that runs one round of a loop on request; see loop_server.h."""

    def __init__(self, command: Command) -> None:
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def answer(self) -> str:
        if self.stdout is None or not (line := self.stdout.readline()):
            sys.exit(f"{self.args!r} ended early")
        return line

    def round(self, loop: int) -> float:
        print(loop, file=self.stdin, flush=True)
        return float(self.answer())


def run_in_turns(commands: list[Command], rounds: int) -> Iterator[tuple[str, list[float]]]:
    """Yields each loop's median time under each command.

    The processes take turns of a few milliseconds, so a machine whose speed drifts slows all of them alike.
    """
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(command)) for command in commands]
        names = [server.answer().split() for server in servers][0]
        for loop, name in enumerate(names):
            times: list[list[float]] = [[] for _ in servers]
            for turn in range(rounds + 1):
                for offset in range(len(servers)):
                    index = (turn + offset) % len(servers)
                    times[index].append(servers[index].round(loop))
            yield name, [statistics.median(after_warm_up) for _, *after_warm_up in times]


def compare(program: Command, tools: dict[str, Command], runs: int, rounds: int) -> None:
    """Each run has new processes, since a process's luck with addresses and cores lasts as long as it does."""
    commands = [program, *([*prefix, *program] for prefix in tools.values())]
    results: dict[str, list[list[float]]] = defaultdict(list)
    for _ in range(runs):
        for name, times in run_in_turns(commands, rounds):
            results[name].append(times)
            if len(results[name]) == runs:
                print_row(name, list(tools), results[name])


def print_row(name: str, tools: list[str], runs: list[list[float]]) -> None:
    row = f"{name:22}bare {statistics.median(bare for bare, *_ in runs):10.3f} us"
    for index, tool in enumerate(tools, start=1):
        ratios = [times[index] / times[0] for times in runs]
        row += f"  {tool} {statistics.median(ratios):.3f}x ({min(ratios):.3f} to {max(ratios):.3f})"
    print(row, flush=True)


def build_loops(scratch: Path) -> str:
    options = ["-std=c++20", "-O2", "-g", "-arch=native"]
    subprocess.run(["nvcc", *options, HERE / "gpu_loops.cu", "-o", scratch / "loops"], check=True)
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


def seconds(command: Command, env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **(env or {})})
    return time.perf_counter() - start


def whole_runs(program: Command, tools: dict[str, Command]) -> None:
    seconds(program)  # fills the compilers' caches
    ordinary = None
    for name, prefix in tools.items():
        taken = seconds([*prefix, *program])
        ordinary = ordinary or taken
        print(f"{name:12}{taken:8.1f} s  {taken / ordinary:.2f}x", flush=True)


def sealing(graphlint: str, scratch: Path) -> None:
    """Checking a folder of raw logs does all that `run` does after the program has ended, bar compressing."""
    library = str(Path(graphlint).resolve().parents[1] / "lib/graphlint/libgraphlint_recorder.so")
    cases = HERE.parent / "tests/cases/clean"
    million = [build_loops(scratch), "1000000"]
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
    steps = [sys.executable, str(HERE / "torch_loops.py")]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)

        def recorded(*options: str) -> Command:
            return [graphlint, "run", "--no-check", "-o", f"{folder}/bench.trace", *options, "--"]

        runs = int(program[0]) if program and program[0].isdigit() else 5
        recorder, measuring = recorded(), recorded("--probe", "footprints")
        match mode:
            case "gpu":
                compare([build_loops(scratch)], {"graphlint": recorder, "bare again": []}, runs, 21)
            case "gpu-footprints":
                compare([build_loops(scratch)], {"footprints": measuring}, runs, 11)
            case "torch":
                compare(steps, {"graphlint": recorder, "all operators": recorded("--operators", "all")}, runs, 31)
            case "torch-probes":
                probes = {name: recorded("--probe", name) for name in ("progress", "values", "footprints")}
                compare(steps, {**probes, "DebugMode": ["env", "HASH_TENSORS=1"], "memcheck": MEMCHECK}, runs, 5)
            case "gpu-others":
                compare([build_loops(scratch)], {"cupti": build_subscriber(scratch), "memcheck": MEMCHECK}, 1, 3)
            case "whole" if program:
                whole_runs(program, {"graphlint": recorder, "footprints": measuring, "memcheck": MEMCHECK})
            case "sealing":
                sealing(graphlint, scratch)
            case "host" if program:
                os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
                compare(program, {"graphlint": recorder, "bare again": []}, 11, 101)
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
