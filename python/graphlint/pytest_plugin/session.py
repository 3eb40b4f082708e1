"""Runs the session again under `graphlint run`, which has the last word on what no single test showed."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pytest

from graphlint.pytest_plugin import options

# The file in which the recorded session lists the rules that it failed each test for.
FAILURES_VARIABLE = "GRAPHLINT_PYTEST_FAILURES"
_LEVELS = ("note", "warning", "error", "never")


class FailureList:
    def __init__(self, config: pytest.Config) -> None:
        self._path = None if hasattr(config, "workerinput") else os.environ.get(FAILURES_VARIABLE)
        self._failures: list[tuple[str, str]] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._failures += [(report.nodeid, rule) for rule in getattr(report, "graphlint_rules", [])]

    def pytest_sessionfinish(self) -> None:
        if self._path is not None:
            Path(self._path).write_text(json.dumps(self._failures))


def run_recorded(config: pytest.Config) -> int:
    """Returns the exit code. The recorder must be there from a process's start, so this one runs no test."""
    if FAILURES_VARIABLE in os.environ or "PYTEST_XDIST_WORKER" in os.environ:
        raise pytest.UsageError(f"graphlint cannot record {sys.executable} here: it is static, or on another machine")
    if list(config.invocation_params.args) != sys.argv[1:]:
        raise pytest.UsageError("a program is calling pytest; start that with `graphlint run --`, and keep --graphlint")
    given = config.known_args_namespace
    with tempfile.TemporaryDirectory(prefix="graphlint-") as folder:
        report, failures = Path(folder, "report.json"), Path(folder, "failures.json")
        failures.write_text("[]")
        run = [options.command(), "run", "--quiet", f"--json={report}", *options.run_arguments(given)]
        _wait_for([*run, "--", sys.executable, *sys.orig_argv[1:]], {**os.environ, FAILURES_VARIABLE: str(failures)})
        if not report.exists():
            return pytest.ExitCode.USAGE_ERROR  # graphlint has said why
        shown = {(test, rule) for test, rule in json.loads(failures.read_text())}
        return _exit_code(json.loads(report.read_bytes()), shown, given.graphlint_fail_on or "warning")


def _wait_for(command: list[str], environment: dict[str, str]) -> None:
    with subprocess.Popen(command, env=environment, close_fds=False) as process:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            # The terminal sends Ctrl-C to the whole job by itself, and a second one would cut pytest's summary short.
            signal.signal(number, lambda got, _: None if _is_from_terminal(got) else process.send_signal(got))


def _is_from_terminal(number: int) -> bool:
    try:
        return number == signal.SIGINT and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def _exit_code(report: dict[str, Any], shown: set[tuple[str, str]], fail_on: str) -> int:
    def is_shown(finding: dict[str, Any]) -> bool:
        return bool(finding["tests"]) and all((test, finding["rule"]) in shown for test in finding["tests"])

    failing = [one for one in report["findings"] if _LEVELS.index(one["level"]) >= _LEVELS.index(fail_on)]
    others = [finding for finding in failing if not is_shown(finding)]
    for finding in others:
        print(_line_for(finding), file=sys.stderr)
    summary = report["summary"]
    if summary["exit_status"]:
        return int(summary["exit_status"])
    if summary["exit_status"] is None:
        return pytest.ExitCode.INTERRUPTED if summary["interruption"] else pytest.ExitCode.INTERNAL_ERROR
    # Tests that are expected to fail may have findings, and the session still passes.
    is_only_xfail = failing and not others and not summary["unmet_expectations"] and not summary["why_incomplete"]
    return pytest.ExitCode.OK if report["verdict"] == "passed" or is_only_xfail else pytest.ExitCode.TESTS_FAILED


def _line_for(finding: dict[str, Any]) -> str:
    place = finding["location"]
    where = f"{place['file']}:{place['line']}" if place["line"] else place["function"] or place["module"]
    when = f"after {', '.join(finding['tests'][:3])} had ended" if finding["tests"] else "outside any test"
    line = f"graphlint: {finding['level']}[{finding['rule']}] at {where}, found {when}; `graphlint check` shows it"
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
