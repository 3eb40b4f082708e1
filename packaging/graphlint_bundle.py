"""Makes an installed tree self-contained: it then needs only glibc, wherever it is unpacked."""

import re
import shutil
from pathlib import Path

from graphlint_elf import GLIBC, LIBGCC, needed_by
from graphlint_libraries import NOTICES
from graphlint_licences import Licences
from graphlint_toolchain import Toolchain
from graphlint_tree import COMMAND, RECORDER, PackagingError, output_of

# Not the recorder's own folder: nothing of ours but the recorder may find its way into the recorded program.
LIBRARIES = Path("lib/graphlint/runtime")
LICENCES = Path("share/doc/graphlint/third-party")

# Their code is compiled into the command, so ldd does not show them.
COMPILED_IN = ("nlohmann-json3-dev", "libboost-dev", "libiberty-dev")


def copy_libraries(libraries: dict[str, Path], tree: Path, strip: str | Path) -> None:
    (tree / LIBRARIES).mkdir(parents=True)
    # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, which on GPU machines often names older libraries.
    for name, library in libraries.items():
        output_of(strip, "--strip-unneeded", "-o", tree / LIBRARIES / name, library)
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", tree / LIBRARIES / name)
    output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/../{LIBRARIES}", tree / COMMAND)


def system_libraries_of(program: Path) -> dict[str, Path]:
    """Every library that the program loads but glibc's, by the name that it asks for."""
    listing = output_of("ldd", program)
    if missing := re.findall(r"(\S+) => not found", listing):
        raise PackagingError(f"{program.name} needs {', '.join(missing)}, which cannot be found")
    found = re.findall(r"(\S+) => (.+) \(0x", listing)
    return {name: Path(path) for name, path in found if not GLIBC.fullmatch(name)}


def package_of(library: Path) -> str:
    # dpkg knows a file under either /lib or /usr/lib, though they are one folder.
    real = str(library.resolve()).removeprefix("/usr")
    try:
        return output_of("dpkg-query", "--search", f"*{real}").split(":")[0]
    except PackagingError as error:
        raise PackagingError(f"{library} belongs to no Debian package, so its licence is unknown") from error


def bundle_system_libraries(tree: Path) -> None:
    libraries = system_libraries_of(tree / COMMAND)
    copy_libraries(libraries, tree, "strip")
    licences = Licences(tree / LICENCES)
    for package in {*map(package_of, libraries.values()), *COMPILED_IN}:
        licences.add_debian_package(package)
    licences.finish()


def provided_libraries_of(binary: Path, prefix: Path) -> dict[str, Path]:
    libraries: dict[str, Path] = {}
    for name in needed_by(binary):
        for library in prefix / "lib" / name, prefix / "lib/graphviz" / name:
            if library.exists() and name != LIBGCC:
                libraries |= {name: library, **provided_libraries_of(library, prefix)}
    return libraries


def bundle_provided_libraries(tree: Path, toolchain: Toolchain, prefix: Path) -> None:
    copy_libraries(provided_libraries_of(tree / COMMAND, prefix), tree, toolchain.program("strip"))
    shutil.copytree(prefix / NOTICES, tree / LICENCES)
    if (tree / RECORDER).exists():
        output_of("patchelf", "--remove-rpath", tree / RECORDER)  # conda-forge's compiler adds its own folder
