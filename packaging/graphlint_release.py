"""Make a tarball that runs wherever it is unpacked, and the same tree as a wheel, for glibc 2.28 on each processor.

This needs Debian or Ubuntu and micromamba. It keeps compilers and libraries in ~/.cache/graphlint-package.
"""

import argparse
import platform
import sys
import tempfile
from pathlib import Path

from graphlint_archives import Member, write_tarball, write_wheel
from graphlint_bundle import bundle_system_libraries
from graphlint_elf import binaries_in, glibc_floor
from graphlint_portable import make_portable_tree
from graphlint_toolchain import CONDA_PLATFORMS
from graphlint_tree import RECORDER, SOURCE, PackagingError, files_of, install, read_project, require_programs


def make_tree_from_build(build_folder: Path, tree: Path) -> str:
    """Returns its platform tag."""
    require_programs("patchelf", "ldd", "readelf", "dpkg-query")
    install(build_folder, tree)
    bundle_system_libraries(tree)
    return f"manylinux_2_{glibc_floor(*binaries_in(tree))}_{platform.machine()}"


def write_packages(tree: Path, processor: str, tag: str, folder: Path) -> list[Path]:
    project = read_project()
    folder.mkdir(parents=True, exist_ok=True)
    tarball = folder / f"{project.stem}-linux-{processor}.tar.gz"
    write_tarball(tarball, (Member.of(tree / file, f"{project.stem}/{file}") for file in files_of(tree)))
    return [tarball, write_wheel(folder, tree, project, tag)]


def package(processor: str, options: argparse.Namespace) -> list[Path]:
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        finished = options.from_build
        tag = make_tree_from_build(finished, tree) if finished else make_portable_tree(processor, tree)
        if not (tree / RECORDER).exists() and not options.allow_no_recorder:
            raise PackagingError("this build has no recorder; install the CUDA toolkit or pass --allow-no-recorder")
        return write_packages(tree, processor, tag, options.output)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/package", description=__doc__)
    parser.add_argument("--output", type=Path, default=SOURCE / "dist", metavar="DIR", help="default: dist")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--processor", choices=CONDA_PLATFORMS, help="only this one; default: both")
    what.add_argument("--from-build", type=Path, metavar="DIR", help="package this finished build, for this glibc")
    parser.add_argument("--allow-no-recorder", action="store_true", help="accept a build that cannot record")
    options = parser.parse_args()
    only = platform.machine() if options.from_build else options.processor
    try:
        for processor in [only] if only else CONDA_PLATFORMS:
            print(*package(processor, options), sep="\n", flush=True)
    except (PackagingError, OSError) as error:
        sys.exit(f"package: {error}")


if __name__ == "__main__":
    main()
