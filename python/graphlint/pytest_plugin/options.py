"""The plugin's options, and the command line of graphlint that they stand for."""

import shutil
import sysconfig
from argparse import Namespace
from pathlib import Path

import pytest

# With any of these, pytest runs no test.
_ONLY_LISTS = (
    "help",
    "version",
    "collectonly",
    "markers",
    "showfixtures",
    "show_fixtures_per_test",
    "setupplan",
    "cacheshow",
)


def add_to(parser: pytest.Parser) -> None:
    add = parser.getgroup("graphlint", "CUDA graph bugs").addoption
    add("--graphlint", action="store_true", help="record the session, and fail each test that has a finding")
    add("--graphlint-probe", metavar="LIST", action="append", help="look inside launches: progress, values, footprints")
    add("--graphlint-baseline", metavar="FILE", help="accept the findings in this baseline")
    add("--graphlint-config", metavar="FILE", help="read this instead of the nearest graphlint.toml")
    add("--graphlint-fail-on", metavar="LEVEL", help="error, warning (the default), note or never")
    add("--graphlint-trace", metavar="FILE", help="the trace to write (default: graphlint.trace)")
    add("--graphlint-allow-empty", action="store_true", help="pass even if no test made a graph")


def asks_for_check(config: pytest.Config, given: Namespace) -> bool:
    """The other options may wait in `addopts`, but one that is typed must not be ignored."""
    typed = [str(word) for word in config.invocation_params.args if str(word).startswith("--graphlint-")]
    if typed and not given.graphlint:
        raise pytest.UsageError(f"{typed[0].partition('=')[0]} needs --graphlint")
    return given.graphlint and not any(getattr(given, name, None) for name in _ONLY_LISTS)


def command() -> str:
    """The one that was installed with this package, whether from the wheel or as a tree."""
    tree = Path(__file__, "../../../../../../bin").resolve()
    near = [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", "posix_user")]
    in_tree = [str(tree)] if Path(__file__).parents[2].match("share/graphlint/python") else []
    if found := shutil.which("graphlint", path=":".join(in_tree + near)) or shutil.which("graphlint"):
        return found
    raise pytest.UsageError("--graphlint needs the graphlint command, which is not on the PATH")


def gate_arguments(given: Namespace) -> list[str]:
    values = {
        "--baseline": given.graphlint_baseline,
        "--config": given.graphlint_config,
        "--fail-on": given.graphlint_fail_on,
    }
    return [f"{option}={value}" for option, value in values.items() if value is not None]


def run_arguments(given: Namespace) -> list[str]:
    arguments = gate_arguments(given) + [f"--probe={probes}" for probes in given.graphlint_probe or []]
    if given.graphlint_trace is not None:
        arguments.append(f"--output={given.graphlint_trace}")
    if given.graphlint_allow_empty:
        arguments.append("--allow-empty")
    if _picks_single_tests(given):
        arguments.append("--partial")
    return arguments


def _picks_single_tests(given: Namespace) -> bool:
    by_option = any(getattr(given, name, None) for name in ("keyword", "lf", "stepwise"))
    return by_option or any("::" in str(word) for word in given.file_or_dir)
