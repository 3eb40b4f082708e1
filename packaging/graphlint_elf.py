"""What the binaries in a tree ask of the system that runs them."""

import re
from pathlib import Path

from graphlint_tree import PackagingError, files_of, output_of

GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so\.\d+")

# RHEL 8's libgcc_s, which the recorder must share with the program to unwind its stack.
LIBGCC, NEWEST_LIBGCC = "libgcc_s.so.1", (7, 0, 0)

# Kernels for Grace have pages of 64 KiB.
LARGEST_PAGE = {"x86_64": 4 << 10, "aarch64": 64 << 10}


def binaries_in(tree: Path) -> list[Path]:
    return [tree / file for file in files_of(tree) if (tree / file).read_bytes().startswith(b"\x7fELF")]


def needed_by(binary: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", binary))


def versions_needed_by(binary: Path, family: str) -> list[tuple[int, ...]]:
    needs = output_of("readelf", "--version-info", "--wide", binary).partition("Version needs section")[2]
    needs = needs.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36")
    return [tuple(map(int, version.split("."))) for version in re.findall(rf"Name: {family}_([\d.]+)", needs)]


def glibc_floor(*binaries: Path) -> int:
    """The N of the oldest glibc 2.N that can run them all."""
    return max((version[1] for binary in binaries for version in versions_needed_by(binary, "GLIBC")), default=0)


def fits_pages(binary: Path, page: int) -> bool:
    segments = re.findall(r"LOAD +(\w+) (\w+) .* (\w+)\n", output_of("readelf", "--segments", "--wide", binary))
    numbers = ([int(number, 16) for number in segment] for segment in segments)
    return all(alignment >= page and (address - offset) % page == 0 for offset, address, alignment in numbers)


def require_portable(tree: Path, processor: str, glibc_minor: int) -> None:
    binaries = binaries_in(tree)
    at_hand = {LIBGCC, *(binary.name for binary in binaries)}
    for binary in binaries:
        if foreign := [name for name in needed_by(binary) if name not in at_hand and not GLIBC.fullmatch(name)]:
            raise PackagingError(f"{binary.name} needs {', '.join(foreign)}, which the package lacks")
        if glibc_floor(binary) > glibc_minor:
            raise PackagingError(f"{binary.name} needs glibc 2.{glibc_floor(binary)}")
        if any(version > NEWEST_LIBGCC for version in versions_needed_by(binary, "GCC")):
            raise PackagingError(f"{binary.name} needs a newer {LIBGCC} than RHEL 8 has")
        if not fits_pages(binary, LARGEST_PAGE[processor]):
            raise PackagingError(f"{binary.name} cannot be loaded with pages of {LARGEST_PAGE[processor] >> 10} KiB")
