"""Compilers for glibc 2.28, from conda-forge, kept in the user's cache."""

import hashlib
import os
import platform
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from graphlint_tree import PackagingError, output_of, require_programs

GLIBC_MINOR = 28
GCC = "14.3"
CONDA_PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "graphlint-package")


def cached(name: str, recipe: str, make: Callable[[Path], None]) -> Path:
    """A folder that `make` has filled. Another recipe gets another folder."""
    folder = CACHE / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    if not (folder / ".complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        make(folder)
        (folder / ".complete").touch()
    return folder


def install_from_conda(prefix: Path, processor: str, *packages: str) -> None:
    if shutil.which("micromamba") is None:
        raise PackagingError(
            f"micromamba is not in PATH. It fetches the compilers for glibc 2.{GLIBC_MINOR} from conda-forge; "
            "without it, --from-build packages an ordinary build, for this system's glibc"
        )
    source = ["--override-channels", "-c", "conda-forge", "--platform", CONDA_PLATFORMS[processor]]
    create = ["micromamba", "create", "-qy", "-p", str(prefix), *source, *packages]
    output_of("env", f"CONDA_OVERRIDE_GLIBC=2.{GLIBC_MINOR}", *create)


@dataclass(frozen=True)
class Toolchain:
    processor: str
    prefix: Path

    @property
    def triple(self) -> str:
        return f"{self.processor}-conda-linux-gnu"

    @property
    def sysroot(self) -> Path:
        return self.prefix / self.triple / "sysroot"

    def program(self, name: str) -> Path:
        return self.prefix / "bin" / f"{self.triple}-{name}"

    def library(self, name: str) -> Path:
        return Path(output_of(self.program("gcc"), f"-print-file-name={name}").strip())

    def cmake_options(self) -> list[str]:
        settings = {
            "SYSTEM_NAME": "Linux",
            "SYSTEM_PROCESSOR": self.processor,
            "C_COMPILER": self.program("gcc"),
            "CXX_COMPILER": self.program("g++"),
        }
        if self.processor != platform.machine():
            settings["CROSSCOMPILING_EMULATOR"] = f"{emulator_of(self.processor)};-L;{self.sysroot}"
        return [f"-DCMAKE_{name}={value}" for name, value in settings.items()]


def emulator_of(processor: str) -> str:
    return f"qemu-{processor}-static"


def provide_toolchain(processor: str) -> Toolchain:
    host, target = platform.machine(), CONDA_PLATFORMS[processor]
    if host not in CONDA_PLATFORMS:
        raise PackagingError(f"packages are built on {' or '.join(CONDA_PLATFORMS)}, not on {host}")
    if processor != host:
        require_programs(emulator_of(processor))
    packages = [f"gxx_impl_{target}={GCC}", f"sysroot_{target}=2.{GLIBC_MINOR}"]
    prefix = cached(f"gcc-{processor}", str([host, packages]), lambda new: install_from_conda(new, host, *packages))
    return Toolchain(processor, prefix)
