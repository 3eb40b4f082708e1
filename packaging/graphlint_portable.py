"""Makes the tree for one processor that runs on any system with glibc 2.28."""

from pathlib import Path

from graphlint_bundle import bundle_provided_libraries
from graphlint_elf import require_portable
from graphlint_libraries import provide_libraries
from graphlint_toolchain import GLIBC_MINOR, provide_toolchain
from graphlint_tree import SOURCE, build, install, require_programs


def make_portable_tree(processor: str, tree: Path) -> str:
    """Returns its platform tag."""
    require_programs("patchelf", "readelf")
    toolchain = provide_toolchain(processor)
    libraries = provide_libraries(toolchain)
    build_folder = SOURCE / "build" / f"package-{processor}"
    # CMake keeps the compiler and the libraries that it first saw.
    (build_folder / "CMakeCache.txt").unlink(missing_ok=True)
    build(build_folder, *toolchain.cmake_options(), f"-DGRAPHLINT_LIBRARIES={libraries}")
    install(build_folder, tree)
    bundle_provided_libraries(tree, toolchain, libraries)
    require_portable(tree, processor, GLIBC_MINOR)
    return f"manylinux_2_{GLIBC_MINOR}_{processor}"
