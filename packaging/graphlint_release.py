"""Make a tarball that runs wherever it is unpacked, and the same tree as a wheel."""

import argparse
import platform
import sys
import tempfile
from pathlib import Path

from graphlint_archives import Member, write_tarball, write_wheel
from graphlint_bundle import bundle, glibc_floor
from graphlint_tree import RECORDER, SOURCE, PackagingError, build, files_of, install, read_project


def write_packages(tree: Path, folder: Path) -> list[Path]:
    project = read_project()
    folder.mkdir(parents=True, exist_ok=True)
    tarball = folder / f"{project.stem}-linux-{platform.machine()}.tar.gz"
    write_tarball(tarball, (Member.of(tree / file, f"{project.stem}/{file}") for file in files_of(tree)))
    return [tarball, write_wheel(folder, tree, project, f"manylinux_2_{glibc_floor(tree)}_{platform.machine()}")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/package", description=__doc__)
    parser.add_argument("--output", type=Path, default=SOURCE / "dist", metavar="DIR", help="default: dist")
    parser.add_argument("--from-build", type=Path, metavar="DIR", help="package this finished build")
    parser.add_argument("--allow-no-recorder", action="store_true", help="accept a build that cannot record")
    options = parser.parse_args()
    build_folder = options.from_build or SOURCE / "build" / "package"
    try:
        if not options.from_build:
            build(build_folder)
        with tempfile.TemporaryDirectory() as folder:
            tree = Path(folder)
            install(build_folder, tree)
            if not (tree / RECORDER).exists() and not options.allow_no_recorder:
                raise PackagingError("this build has no recorder; install the CUDA toolkit or pass --allow-no-recorder")
            bundle(tree)
            print(*write_packages(tree, options.output), sep="\n")
    except (PackagingError, OSError) as error:
        sys.exit(f"package: {error}")


if __name__ == "__main__":
    main()
