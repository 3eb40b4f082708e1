"""Asks `graphlint follow` what a test has done."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Finding:
    rule: str
    identity: str
    fails: bool
    text: str


class FollowerStopped(Exception):
    """Its text is the cause."""


class Follower:
    def __init__(self, command: str, arguments: list[str], folder: Path) -> None:
        self._errors = tempfile.TemporaryFile()
        # In a session of its own, so that neither Ctrl-C nor a test that signals its process group ends it.
        self._process = subprocess.Popen(
            [command, "follow", *arguments, "--", os.environ["GRAPHLINT_RAW_DIR"], str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            cwd=folder,
            start_new_session=True,
        )

    def findings_of(self, test: str) -> list[Finding]:
        """All of them, or none if nothing has happened since the last question."""
        questions, answers = self._process.stdin, self._process.stdout
        assert questions is not None and answers is not None
        try:
            os.write(questions.fileno(), os.fsencode(test.replace("\0", "(null)")) + b"\0")
            return [Finding(**fields) for fields in json.loads(answers.readline())]
        except (OSError, ValueError) as error:
            self._errors.seek(0)
            raise FollowerStopped(self._errors.read().decode(errors="replace").strip() or "it was killed") from error

    def close(self) -> None:
        """A process that a test forked may hold the pipe open, so closing it is not enough."""
        with self._errors, self._process:
            self._process.kill()
