"""`@pytest.mark.graphlint`, which expects or allows rules in a test."""

import difflib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import pytest

HELP = (
    "graphlint(expect=RULES, allow=RULES, reason=TEXT): findings of these rules do not fail the test, "
    "but the lack of an expected one does. RULES is a rule's id, or a list of them."
)


@dataclass(frozen=True)
class Marked:
    expected: frozenset[str]
    allowed: frozenset[str]  # the expected ones too


def _rules_in(item: pytest.Item, key: str) -> frozenset[str]:
    values = [mark.kwargs.get(key, ()) for mark in item.iter_markers("graphlint")]
    lists = [value if isinstance(value, (list, tuple, set, frozenset)) else [value] for value in values]
    return frozenset(str(rule) for rules in lists for rule in rules)


def marked(item: pytest.Item) -> Marked:
    expected = _rules_in(item, "expect")
    return Marked(expected, expected | _rules_in(item, "allow"))


def mistake_in(item: pytest.Item, known_rules: Collection[str]) -> str | None:
    for mark in item.iter_markers("graphlint"):
        if mark.args or not {"expect", "allow"} & set(mark.kwargs) or set(mark.kwargs) - {"expect", "allow", "reason"}:
            return 'the graphlint marker takes expect="RULE" or allow="RULE", and may have a reason="..."'
    for rule in sorted(marked(item).allowed - set(known_rules)):
        nearest = difflib.get_close_matches(rule, known_rules, 1)
        advice = f"did you mean {nearest[0]!r}?" if nearest else "`graphlint explain` lists them"
        return f"the graphlint marker has an unknown rule {rule!r}; {advice}"
    return None


class Announcer:
    """The recorder puts this into the trace, so that `graphlint check` follows the markers too."""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        os.environ["GRAPHLINT_TEST_ALLOWS"] = ",".join(sorted(marked(item).allowed))
        yield
