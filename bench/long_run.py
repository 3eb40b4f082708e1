#!/usr/bin/env python3
"""Measures the disk and the memory that a long run takes, from its start to its report.

long_run.py GRAPHLINT HOURS PROGRAM [sampling]    PROGRAM is the built bench_serving_loop

It runs the loop until its log is as long as that of HOURS at 2.7 MB a second, and scales the disk's growth to a day.
"""

import contextlib
import os
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BYTES_AN_HOUR = 2_700_000 * 3600
MIB = 1 << 20


@dataclass(frozen=True)
class Sample:
    cpu_seconds: float  # graphlint's own
    disk: int
    growing_disk: int  # the packed log and the trace
    graphlint_memory: int
    program_memory: int  # 0 once it has ended


def log_bytes_of(trace: Path) -> int:
    with trace.open("rb") as file:
        return int(struct.unpack("<16xQ", file.read(24))[0])


def peak_memory_of(process: int | str) -> int:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) << 10 for line in lines if line.startswith("VmHWM:"))


def cpu_seconds_of(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def take_sample(folder: Path, process: int) -> Sample:
    sizes = {file: file.stat().st_blocks * 512 for file in folder.rglob("*")}
    growing = sum(size for file, size in sizes.items() if file.suffix in (".packed", ".tmp", ".trace"))
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    memory = peak_memory_of(process), sum(map(peak_memory_of, children))
    return Sample(cpu_seconds_of(process), sum(sizes.values()), growing, *memory)


def watch(command: list[str], folder: Path) -> list[Sample]:
    samples = []
    with subprocess.Popen(command) as run:
        while run.poll() is None:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a part or the program has just gone
                samples.append(take_sample(folder, run.pid))
            time.sleep(0.05)
    if run.returncode != 0:
        sys.exit("the run did not pass")
    return samples


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    graphlint, hours, program, *mode = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        trace, trial = Path(folder, "long.trace"), 100_000
        command = [graphlint, "run", "-o", str(trace), "--", program]
        subprocess.run([*command, str(trial), *mode], check=True, capture_output=True)
        steps = int(float(hours) * BYTES_AN_HOUR / log_bytes_of(trace) * trial)
        trace.unlink()
        samples = watch([*command, str(steps), *mode], Path(folder))
        log, sealed = log_bytes_of(trace), trace.stat().st_size

    running = [sample for sample in samples if sample.program_memory]
    early, last = running[len(running) // 10], running[-1]
    peak, grown = max(sample.disk for sample in samples), max(sample.growing_disk for sample in samples)
    parts = max(sample.disk - sample.growing_disk for sample in samples)
    a_day = parts + grown * 24 * BYTES_AN_HOUR / log
    checking = samples[-1].cpu_seconds - last.cpu_seconds
    print(f"{log / 1e9:.2f} GB of log, {log / steps:.0f} bytes a step; the trace has {sealed / MIB:.1f} MiB")
    print(f"disk: at most {peak / MIB:.0f} MiB, {parts / MIB:.0f} of it not packed; {a_day / MIB:.0f} MiB for a day")
    for when, sample in ("after a tenth", early), ("at the end", last):
        print(f"{when}: program {sample.program_memory / MIB:.1f} MiB, graphlint {sample.graphlint_memory / MIB:.1f}")
    print(f"with the check: graphlint {max(sample.graphlint_memory for sample in samples) / MIB:.1f} MiB")
    print(f"CPU: {last.cpu_seconds:.0f} s to pack, {checking:.0f} s to seal and check")


if __name__ == "__main__":
    main()
