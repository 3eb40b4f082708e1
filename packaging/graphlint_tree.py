"""Builds graphlint and installs it into a folder: the tree that both the tarball and the wheel hold."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
COMMAND = Path("bin/graphlint")
RECORDER = Path("lib/graphlint/libgraphlint_recorder.so")
PYTHON = Path("share/graphlint/python")

# The Debian package of each program that is not named after it.
PACKAGE_OF = {
    "apt-get": "apt",
    "dpkg-query": "dpkg",
    "dpkg-source": "dpkg-dev",
    "ldd": "libc-bin",
    "ninja": "ninja-build",
    "qemu-aarch64-static": "qemu-user-static",
    "qemu-x86_64-static": "qemu-user-static",
    "readelf": "binutils",
}


class PackagingError(Exception):
    """Its text is the whole message to the user."""


@dataclass(frozen=True)
class Project:
    name: str
    version: str
    summary: str

    @property
    def stem(self) -> str:
        return f"{self.name}-{self.version}"


def read_project() -> Project:
    match = re.search(r'project\((\w+) VERSION (\S+)\s+DESCRIPTION "([^"]*)"', (SOURCE / "CMakeLists.txt").read_text())
    if match is None:
        raise PackagingError("CMakeLists.txt has no project() with a version and a description")
    return Project(*match.groups())


def require_programs(*names: str) -> None:
    if missing := [name for name in names if shutil.which(name) is None]:
        packages = " ".join(PACKAGE_OF.get(name, name) for name in missing)
        raise PackagingError(f"{', '.join(missing)} not found; run scripts/install-packages {packages}")


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        last_lines = "\n".join((done.stdout + done.stderr).splitlines()[-30:])
        raise PackagingError(f"{shlex.join(map(str, command))} failed:\n{last_lines}")
    return done.stdout


def build(folder: Path, *options: str, target: str = "installable") -> None:
    require_programs("cmake", "ninja", "pkg-config")
    configure = ["cmake", "--preset", "release", "-B", str(folder), "-DGRAPHLINT_TESTS=OFF"]
    configure += ["-DGRAPHLINT_SAMPLES=OFF", *options]
    for command in configure, ["cmake", "--build", str(folder), "--target", target]:
        if subprocess.run(command, cwd=SOURCE, stdout=sys.stderr, check=False).returncode != 0:
            raise PackagingError("the build failed; scripts/install-packages installs what it needs")


def install(build_folder: Path, tree: Path) -> None:
    output_of("cmake", "--install", build_folder, "--prefix", tree, "--strip")


def files_of(tree: Path) -> list[Path]:
    """Relative to the tree, in a fixed order."""
    return sorted(path.relative_to(tree) for path in tree.rglob("*") if path.is_file())
