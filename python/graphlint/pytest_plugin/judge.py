"""Turns a test's findings into its failure."""

import json
import subprocess
import warnings
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from graphlint.pytest_plugin import markers, options
from graphlint.pytest_plugin.follower import Finding, Follower, FollowerStopped


def _text_of(failures: list[Finding], lacking: list[str]) -> str:
    text = "".join(finding.text for finding in failures)
    if rules := sorted({finding.rule for finding in failures}):
        expected = json.dumps(rules if len(rules) > 1 else rules[0])
        text += f"if the test means to do this: @pytest.mark.graphlint(expect={expected})\n"
    text += "".join(f"the test expects a finding of {rule}, and had none\n" for rule in lacking)
    return text.rstrip()


def _as_exception(text: str) -> pytest.ExceptionInfo[BaseException]:
    try:
        pytest.fail(text, pytrace=False)
    except pytest.fail.Exception:
        return pytest.ExceptionInfo.from_current()


class Judge:
    """Lives in each process that runs tests."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._command = options.command()
        listing = subprocess.run([self._command, "explain"], capture_output=True, text=True, check=True).stdout
        self._known_rules = [line.split()[0] for line in listing.splitlines() if line]
        self._follower: Follower | None = None
        self._has_started = False
        self._seen: set[tuple[str, str]] = set()  # the running test's findings, by rule and identity

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        """Before any fixture, since one may mock the means of starting a process."""
        if not self._has_started:
            self._has_started = True
            arguments = options.gate_arguments(self._config.option)
            self._follower = Follower(self._command, arguments, self._config.invocation_params.dir)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if mistake := markers.mistake_in(item, self._known_rules):
            pytest.fail(mistake, pytrace=False)

    # Outermost, so that xfail and other plugins see an ordinary failure.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        if call.when == "setup":
            self._seen.clear()
        failures = [finding for finding in self._new_findings(item, call) if finding.fails]
        is_judged = call.when == "call" and call.excinfo is None and self._follower is not None
        lacking = markers.marked(item).expected - {rule for rule, _ in self._seen} if is_judged else frozenset()
        text = _text_of(failures, sorted(lacking))
        ours = None
        if text and (call.excinfo is None or call.excinfo.errisinstance(pytest.skip.Exception)):
            ours = call.excinfo = _as_exception(text)

        report = (yield).get_result()
        report.graphlint_rules = sorted({finding.rule for finding in failures})
        if text and call.excinfo is not ours:
            report.sections.append(("graphlint", text))

    def _new_findings(self, item: pytest.Item, call: pytest.CallInfo[None]) -> list[Finding]:
        """Those of its fixtures wait for the test itself."""
        if self._follower is None or call.when == "setup":
            return []
        try:
            findings = self._follower.findings_of(item.nodeid)
        except FollowerStopped as cause:
            self.pytest_unconfigure()
            warnings.warn(f"graphlint checks the remaining tests only when the session ends: {cause}", stacklevel=1)
            return []
        new = [finding for finding in findings if (finding.rule, finding.identity) not in self._seen]
        self._seen.update((finding.rule, finding.identity) for finding in new)
        return new

    def pytest_unconfigure(self) -> None:
        if self._follower is not None:
            self._follower.close()
            self._follower = None
