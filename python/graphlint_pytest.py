"""What pytest loads wherever the wheel is installed. It must import under any Python, and with any pytest."""

import sys

import pytest

if sys.version_info >= (3, 10) and int(pytest.__version__.partition(".")[0]) >= 7:
    pytest_plugins = ["graphlint.pytest_plugin"]
else:

    def pytest_addoption(parser: "pytest.Parser") -> None:
        parser.addoption("--graphlint", action="store_true", help="needs Python 3.10 and pytest 7, or newer")

    def pytest_configure(config: "pytest.Config") -> None:
        if config.getoption("graphlint"):
            raise pytest.UsageError("--graphlint needs Python 3.10 and pytest 7; `graphlint run -- pytest` does not")
