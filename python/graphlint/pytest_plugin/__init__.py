"""`pytest --graphlint`: records the session, and fails each test that has a finding.

pytest loads this wherever graphlint is installed, so it does nothing unless it is asked to, or is being recorded.
"""

import os
from collections.abc import Iterator

import pytest

import graphlint
from graphlint.pytest_plugin import markers, options, session
from graphlint.pytest_plugin.judge import Judge


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_to(parser)


# Outermost, so that no conftest.py has been imported and no output is captured yet.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    if options.asks_for_check(early_config, early_config.known_args_namespace) and not graphlint.is_recorded():
        raise SystemExit(session.run_recorded(early_config))
    yield


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", markers.HELP)
    if graphlint.is_recorded():
        config.pluginmanager.register(markers.Announcer())
    if not options.asks_for_check(config, config.option):
        return
    if not graphlint.is_recorded():
        raise pytest.UsageError("--graphlint needs the plugin from the start: add -p graphlint_pytest")
    if config.option.graphlint_probe and session.FAILURES_VARIABLE not in os.environ:
        raise pytest.UsageError("this session is already being recorded, so give --probe to `graphlint run`")
    config.pluginmanager.register(Judge(config))
    config.pluginmanager.register(session.FailureList(config))
