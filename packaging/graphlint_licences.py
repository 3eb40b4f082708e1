"""Collects the licences of what a package carries."""

import shutil
from pathlib import Path

from graphlint_tree import PackagingError, output_of

PREFACE = """\
graphlint carries parts of these projects. The shared libraries among them, in lib/graphlint/runtime, may be replaced.
On Debian or Ubuntu, `apt-get source NAME=VERSION` fetches a source package.

"""


class Licences:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._origins: dict[str, str] = {}

    def add(self, name: str, origin: str, *texts: Path) -> None:
        if not texts or not all(text.exists() for text in texts):
            raise PackagingError(f"the licence of {name} is missing, so it cannot be shipped")
        (self._folder / f"{name}.copyright").write_bytes(b"\n".join(text.read_bytes() for text in texts))
        self._origins[name] = origin

    def add_debian_package(self, name: str) -> None:
        fields = "${Version}, from the source package ${source:Package} ${source:Version}"
        origin = output_of("dpkg-query", "--show", "--showformat", fields, name)
        self.add(name, origin, Path("/usr/share/doc", name, "copyright"))

    def finish(self) -> None:
        lines = (f"{name} {origin}\n" for name, origin in sorted(self._origins.items()))
        (self._folder / "README").write_text(PREFACE + "".join(lines))
        shutil.copytree("/usr/share/common-licenses", self._folder / "common-licenses")  # Debian's notices refer to it
