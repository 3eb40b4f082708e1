#!/usr/bin/env python3
"""Captures and replays PyTorch's operator samples and some models, and compares what changed with what was recorded.

    operator_sweep.py GRAPHLINT --keep DIR      on a GPU: record and check; traces stay in DIR
    operator_sweep.py GRAPHLINT --recheck DIR   anywhere: check the traces that DIR already holds

It passes if no trace has an error or a warning, every tensor whose bytes changed is recorded as written, and every
tensor recorded as written either changed or is one that PyTorch itself counts as modified.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WORKER = Path(__file__).with_name("operator_sweep_worker.py")
LEAST_OPERATORS, LEAST_MODELS = 150, 5


def cases_of(trace):
    return [json.loads(line) for line in trace.with_suffix(".jsonl").read_text().splitlines()]


def record(graphlint, trace, share):
    """A capture that CUDA refuses is a true finding, so the share is recorded again without it."""
    refused = []
    while True:
        worker = [sys.executable, WORKER, trace.with_suffix(".jsonl"), share, *refused]
        with trace.with_suffix(".log").open("w") as log:
            subprocess.run([graphlint, "run", "--no-check", "-o", trace, "--", *worker], stdout=log, stderr=log)
        newly_refused = [case["name"] for case in cases_of(trace) if "refused" in case]
        if not newly_refused:
            return
        refused += newly_refused
        print(f"cannot be captured: {', '.join(newly_refused)}", flush=True)


def recorded_directions(graphlint, trace):
    listing = json.loads(subprocess.check_output([graphlint, "graphs", trace, "--json", "--buffers"]))
    return {buffer["name"]: buffer["direction"] for graph in listing["graphs"] for buffer in graph["buffers"]}


def disagreements(case, directions):
    for name, tensor in case["tensors"].items():
        direction = directions.get(name, "unused")
        if direction == "unknown" and case["subject"].startswith("jiterator"):
            print(f"{name} has no recorded direction: the jiterator launches its kernels outside any operator")
        elif tensor["changed"] and "write" not in direction:
            yield f"{name} changed, but is recorded as {direction}"
        if "write" in direction and not tensor["changed"] and not tensor["counted_as_modified"]:
            yield f"{name} is recorded as written, but did not change"


def check(graphlint, folder):
    problems, working, models, tensors = [], [], [], 0
    for trace in sorted(folder.glob("sweep.*.trace")):
        checked = subprocess.run([graphlint, "check", trace], capture_output=True, text=True)
        if checked.returncode != 0:
            problems.append(f"{trace.name}: exit {checked.returncode}\n{checked.stdout}{checked.stderr}")
        directions = recorded_directions(graphlint, trace)
        for case in cases_of(trace):
            if "refused" in case:
                problems.append(f"{case['name']}: {case['refused']}")
            elif case["variant"] == "model":
                models.append(case["subject"])
            else:
                problems += disagreements(case, directions)
                tensors += len(case["tensors"])
                working += [case] if any(name in directions for name in case["tensors"]) else []

    def operators(variant):
        return {case["subject"] for case in working if case["variant"] == variant}

    both = operators("forward") & operators("backward")
    if len(both) < LEAST_OPERATORS or len(models) < LEAST_MODELS:
        problems.append(f"fewer than {LEAST_OPERATORS} operators or {LEAST_MODELS} models ran")
    print(*problems, sep="\n")
    print(
        f"{len(operators('forward'))} operators, {len(both)} of them backward too, {len(operators('in_place'))} in "
        f"place and {len(operators('out'))} with out=; {tensors} tensors compared; models: {', '.join(models)}; "
        f"{len(problems)} problems"
    )
    return 1 if problems else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphlint")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--keep", type=Path)
    mode.add_argument("--recheck", type=Path)
    parser.add_argument("--workers", type=int, default=6, help="how many processes share the operators")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
        for old in options.keep.glob("sweep.*"):
            old.unlink()
        shares = ["models", *(f"{index}of{options.workers}" for index in range(options.workers))]
        with ThreadPoolExecutor(len(shares)) as pool:
            list(pool.map(lambda one: record(options.graphlint, options.keep / f"sweep.{one}.trace", one), shares))
    return check(options.graphlint, options.keep or options.recheck)


if __name__ == "__main__":
    sys.exit(main())
