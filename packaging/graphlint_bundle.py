"""Makes an installed tree self-contained: it then needs only glibc, wherever it is unpacked."""

import re
import shutil
from pathlib import Path

from graphlint_tree import COMMAND, PackagingError, files_of, output_of, require_programs

# Not the recorder's own folder: nothing of ours but the recorder may find its way into the recorded program.
LIBRARIES = Path("lib/graphlint/runtime")
LICENCES = Path("share/doc/graphlint/third-party")

GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so\.\d+")

# Their code is compiled into the command, so ldd does not show them.
COMPILED_IN = ("nlohmann-json3-dev", "libboost-dev", "libiberty-dev")


def libraries_of(program: Path) -> dict[str, Path]:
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


def copy_licences(packages: set[str], folder: Path) -> None:
    folder.mkdir(parents=True)
    fields = "${Package} ${Version}, from the source package ${source:Package} ${source:Version}\n"
    (folder / "README").write_text(
        "graphlint carries parts of these Debian or Ubuntu packages. Their libraries are unchanged but for their\n"
        "search path, and may be replaced. `apt-get source NAME=VERSION` fetches a package's source.\n\n"
        + output_of("dpkg-query", "--show", "--showformat", fields, *sorted(packages))
    )
    for package in packages:
        notice = Path("/usr/share/doc", package, "copyright")
        if not notice.exists():
            raise PackagingError(f"{notice} is missing, so {package} cannot be shipped with its licence")
        shutil.copyfile(notice, folder / f"{package}.copyright")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")  # the notices refer to these


def bundle(tree: Path) -> None:
    require_programs("patchelf", "ldd", "readelf", "dpkg-query")
    libraries = libraries_of(tree / COMMAND)
    (tree / LIBRARIES).mkdir(parents=True)
    # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, which on GPU machines often names an older libstdc++.
    for name, library in libraries.items():
        shutil.copyfile(library, tree / LIBRARIES / name)
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", tree / LIBRARIES / name)
    output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/../{LIBRARIES}", tree / COMMAND)
    copy_licences({*map(package_of, libraries.values()), *COMPILED_IN}, tree / LICENCES)


def glibc_floor(tree: Path) -> int:
    """The N of the oldest glibc 2.N that can run everything in the tree."""
    binaries = [tree / file for file in files_of(tree) if (tree / file).read_bytes().startswith(b"\x7fELF")]
    versions = output_of("readelf", "--version-info", "--wide", *binaries)
    needed = [int(minor) for minor in re.findall(r"Name: GLIBC_2\.(\d+)", versions)]
    return max(needed + ([36] if "GLIBC_ABI_DT_RELR" in versions else []))
