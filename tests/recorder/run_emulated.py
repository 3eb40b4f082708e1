#!/usr/bin/env python3
"""Runs the recorder's suite on a recorder for another processor and glibc 2.28, under QEMU.

Only the recorder, the fake driver and the programs are built for it. The suite and graphlint are those of an ordinary
build. QEMU looks for each absolute path below its root first, so there the other libraries lie in place of that
build's, and one LD_PRELOAD serves both the emulated programs and the native shells between them.
"""

import argparse
import os
import shutil
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "packaging"))

from graphlint_toolchain import Toolchain, cached, emulator_of, install_from_conda, provide_toolchain  # noqa: E402
from graphlint_tree import RECORDER, SOURCE, PackagingError, build, require_programs  # noqa: E402

PROGRAMS = Path("tests/recorder")

# QEMU's own way of signing return addresses is the fast one.
CPUS = {"aarch64": "max,pauth-impdef=on,sve=off"}

# What is left out, by title or by file, and why.
STORIES_LEFT_OUT = {
    "a child that runs as another user is named*": "it expects /bin/sh to be built for the recorder's processor",
    "a long log is packed while the program runs*": "six million emulated launches outlast its patience",
    "an installation in a folder with a space*": "it copies the native recorder",
    "a program without debug information is not looked up*": "it strips the program, which is a script here",
    "registered memory that changes*": "QEMU lacks process_vm_readv, with which such memory is read",
    "the recorder's memory follows neither*": "it would measure QEMU, which grows with every thread",
}
FILES_LEFT_OUT = {
    "*own_malloc_test.cpp": "it builds its programs with the native compilers",
    "*torch_operators_test.cpp": "it needs a real PyTorch for that processor",
    "*table_test.cpp": "it runs no recorder",
    "*watched_addresses_test.cpp": "it runs no recorder",
}


class Emulation:
    def __init__(self, toolchain: Toolchain, folder: Path) -> None:
        self.toolchain, self.root, self.stand_ins = toolchain, folder / "root", folder / "stand-ins"
        self.stand_ins.mkdir()
        for name in "lib", "lib64":
            self.overlay(Path("/", name), toolchain.sysroot / name)
        for name in "libstdc++.so.6", "libgcc_s.so.1":
            self.overlay(Path("/usr/lib64", name), toolchain.library(name))
        self.overlay(Path("/etc/ld.so.cache"), Path(os.devnull))

    def overlay(self, path: Path, replacement: Path) -> None:
        link = self.root / path.relative_to("/")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(replacement)

    def wrap(self, program: Path) -> Path:
        """A script that the kernel can start without knowing of QEMU, also when the program starts itself."""
        script, processor = self.stand_ins / program.name, self.toolchain.processor
        options = ["-cpu", CPUS.get(processor, "max"), "-L", str(self.root), "-0", str(script)]
        script.write_text(
            f'#!/bin/sh\nexec {shlex.join([which(emulator_of(processor)), *options, str(program)])} "$@"\n'
        )
        script.chmod(0o755)
        return script


def provide_python(processor: str, version: str) -> Path:
    package = f"python={version}"
    prefix = cached(f"python-{processor}", package, lambda new: install_from_conda(new, processor, package))
    return prefix / "bin" / f"python{version}"


def which(program: str) -> str:
    require_programs(program)
    return str(shutil.which(program))


def prepare(emulation: Emulation, native: Path, python_versions: list[str]) -> dict[str, str]:
    """Returns the suite's environment."""
    toolchain, stand_ins = emulation.toolchain, emulation.stand_ins
    foreign = SOURCE / "build" / f"emulated-{toolchain.processor}"
    build(foreign, *toolchain.cmake_options(), "-DGRAPHLINT_RECORDER_ONLY=ON", target="all")
    for library in foreign / RECORDER, *(foreign / PROGRAMS).glob("lib*.so*"):
        emulation.overlay(native / library.relative_to(foreign), library)
    for name in "fake_program", "fake_routes", "fake_host":
        emulation.wrap(foreign / PROGRAMS / name)
    for name in "new_torch", "old_torch":
        (stand_ins / name).symlink_to(foreign / PROGRAMS / name)
    (stand_ins / "strip").symlink_to(toolchain.program("strip"))
    pythons = [emulation.wrap(provide_python(toolchain.processor, version)) for version in python_versions]
    return {
        **os.environ,
        "PATH": f"{stand_ins}:{os.environ['PATH']}",
        "GRAPHLINT_TEST_STAND_INS": str(stand_ins),
        "GRAPHLINT_TEST_PYTHONS": ":".join(map(str, pythons)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to doctest.", allow_abbrev=False)
    parser.add_argument("processor", choices=["aarch64", "x86_64"])
    parser.add_argument("build", type=Path, help="an ordinary build, with its tests")
    parser.add_argument("--pythons", default="3.12", metavar="VERSIONS", help="separated by commas; default: 3.12")
    given, options = parser.parse_known_args()
    native = given.build.resolve()
    for pattern, why in (STORIES_LEFT_OUT | FILES_LEFT_OUT).items():
        print(f"left out: {pattern}: {why}", flush=True)
    options += ["--test-case-exclude=" + ",".join(STORIES_LEFT_OUT)]
    options += ["--source-file-exclude=" + ",".join(FILES_LEFT_OUT)]
    with tempfile.TemporaryDirectory() as folder:
        emulation = Emulation(provide_toolchain(given.processor), Path(folder))
        environment = prepare(emulation, native, given.pythons.split(","))
        sys.exit(subprocess.call([native / PROGRAMS / "test_recorder", *options], env=environment))


if __name__ == "__main__":
    try:
        main()
    except PackagingError as error:
        sys.exit(f"run_emulated.py: {error}")
