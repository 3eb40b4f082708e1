"""The PEP 517 backend behind `pip install git+URL`. It needs no Python package, and so no network.

Its wheel is for the machine that built it, and uses that machine's libraries. scripts/package makes one for others.
CMAKE_ARGS in the environment holds more options for CMake.
"""

import os
import platform
import shlex
import sys
import tempfile
from pathlib import Path

from graphlint_archives import Member, metadata_of, write_tarball, write_wheel
from graphlint_tree import RECORDER, SOURCE, PackagingError, build, install, output_of, read_project


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    build_folder = SOURCE / "build" / "package"
    with tempfile.TemporaryDirectory() as tree:
        try:
            build(build_folder, *shlex.split(os.environ.get("CMAKE_ARGS", "")))
            install(build_folder, Path(tree))
        except PackagingError as error:
            sys.exit(f"graphlint: {error}")
        if not (tree / RECORDER).exists():
            print("graphlint: built without the CUDA toolkit, so it can check traces but not record", file=sys.stderr)
        return write_wheel(Path(wheel_directory), Path(tree), read_project(), f"linux_{platform.machine()}").name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    project = read_project()
    tracked = output_of("git", "-C", SOURCE, "ls-files", "-z").split("\0")
    members = [Member.of(SOURCE / file, f"{project.stem}/{file}") for file in tracked if (SOURCE / file).is_file()]
    path = Path(sdist_directory, f"{project.stem}.tar.gz")
    write_tarball(path, [*members, Member(f"{project.stem}/PKG-INFO", metadata_of(project))])
    return path.name
