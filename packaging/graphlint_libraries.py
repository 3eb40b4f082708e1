"""Provides the command's libraries for a toolchain, with their licences. cmake/PortableLibraries.cmake uses them.

Graphviz and elfutils are built here because Debian's need a newer glibc, and conda-forge's bring GTK and curl. So
they are also the versions that the tests run with.
"""

import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from graphlint_licences import Licences
from graphlint_sources import fetch_sources, version_of
from graphlint_toolchain import Toolchain, cached, install_from_conda
from graphlint_tree import PackagingError, output_of, require_programs

NOTICES = Path("share/third-party")
LTDL = Path(__file__).with_name("ltdl.h")

# conda-forge's packages, and of those that they bring, the ones that are shipped.
PREBUILT = {"libexpat": "libexpat", "zlib": "libzlib", "zstd": "zstd", "liblzma-devel": "liblzma"}

# Debian's packages that are only headers, and so serve any processor.
HEADERS = {"libboost-dev": "boost", "nlohmann-json3-dev": "nlohmann", "libtomlplusplus-dev": "toml++"}

# The same characters and the same rounding on each processor give the same pictures.
FLAGS = "-O1 -fPIC -fsigned-char -ffp-contract=off -fpermissive -w"


@dataclass(frozen=True)
class Job:
    toolchain: Toolchain
    source: Path
    prefix: Path

    def cmake(self, *options: str, targets: tuple[str, ...] = ("install",)) -> None:
        flags = f"{FLAGS} -I{self.prefix}/include -ffile-prefix-map={self.source}=."
        settings = [f"-DCMAKE_{name}={self.prefix}" for name in ("INSTALL_PREFIX", "FIND_ROOT_PATH")]
        settings += [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")]
        settings += [f"-DCMAKE_{language}_FLAGS={flags}" for language in ("C", "CXX")]
        settings += ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_INSTALL_LIBDIR=lib", "-DCMAKE_PREFIX_PATH=/"]
        self.run("cmake", "-GNinja", "-B", "out", *self.toolchain.cmake_options(), *settings, *options)
        self.run("cmake", "--build", "out", "--target", *targets)

    def configure(self, *options: str) -> None:
        tools = [f"{name.upper()}={self.toolchain.program(name)}" for name in ("ar", "ranlib", "readelf", "nm")]
        tools += [f"CC={self.toolchain.program('gcc')}", f"CXX={self.toolchain.program('g++')}"]
        flags = [f"CFLAGS={FLAGS}", f"CPPFLAGS=-I{self.prefix}/include"]
        flags += [f"LDFLAGS=-L{self.prefix}/lib -Wl,-rpath-link,{self.prefix}/lib"]
        places = [f"--host={self.toolchain.triple}", f"--prefix={self.prefix}"]
        output_of("sh", "configure", *places, *options, *tools, *flags, cwd=self.source)

    def edit(self, name: str, old: str, new: str) -> None:
        file = self.source / name
        if old not in file.read_text():
            raise PackagingError(f"this version of {self.source.name} is not supported: its {name} lacks {old}")
        file.write_text(file.read_text().replace(old, new))

    def make(self, folder: str, *targets: str) -> None:
        self.run("make", f"-j{os.cpu_count()}", "-C", folder, *targets)

    def run(self, *command: str | Path) -> None:
        output_of("env", f"PKG_CONFIG_LIBDIR={self.prefix}/lib/pkgconfig", *command, cwd=self.source)


def build_fmt(job: Job) -> None:
    job.cmake("-DFMT_TEST=OFF", "-DFMT_DOC=OFF")


def build_graphviz(job: Job) -> None:
    """What lays out a graph and writes SVG. For PNG it loads the Pango plugin from where Debian and Ubuntu have it."""
    # conda-forge's expat comes without its headers.
    for header in "/usr/include/expat.h", "/usr/include/expat_external.h", LTDL:
        shutil.copy(header, job.prefix / "include")
    plugins = f"/usr/lib/{job.toolchain.processor}-linux-gnu/graphviz"
    job.edit("lib/gvc/CMakeLists.txt", "${LIBRARY_INSTALL_DIR}/graphviz", plugins)
    job.edit("CMakeLists.txt", "config${GRAPHVIZ_PLUGIN_VERSION}", "config6a")
    options = [f"-DLTDL_INCLUDE_DIR={job.prefix}/include", "-DLTDL_LIBRARY:STRING=-ldl"]
    options.append(f"-DEXPAT_LIBRARY={job.prefix}/lib/libexpat.so.1")
    job.cmake(*options, targets=("gvc", "gvplugin_core", "gvplugin_dot_layout"))
    for part in "lib/cdt lib/cgraph lib/common lib/gvc lib/pathplan lib/xdot plugin/core plugin/dot_layout".split():
        job.run("cmake", "--install", f"out/{part}")


def build_elfutils(job: Job) -> None:
    unwanted = ["--disable-debuginfod", "--disable-libdebuginfod", "--disable-nls", "--disable-demangler"]
    job.configure(*unwanted, "--disable-dependency-tracking", "--without-bzlib", "--with-lzma", "--with-zstd")
    # Naming each archive spares compiling everything a second time, for static libraries.
    job.make("lib")
    job.make("libelf", "libelf.so")
    job.make("libcpu", "i386_dis.h", "x86_64_dis.h", "i386.mnemonics", "x86_64.mnemonics")
    job.make("libdw", "known-dwarf.h")
    job.make("backends", "libebl_backends_pic.a")
    for part in "libcpu", "libebl", "libdwelf", "libdwfl":
        job.make(part, f"{part}_pic.a")
    job.make("libdw", "libdw.so")
    for name in "libelf", "libdw":
        shutil.copy(job.source / name / f"{name}.so", job.prefix / f"lib/{name}.so.1")
        (job.prefix / f"lib/{name}.so").symlink_to(f"{name}.so.1")
        job.make(name, "install-includeHEADERS", "install-pkgincludeHEADERS")
    job.make("libdwfl", "install-pkgincludeHEADERS")


def build_demangler(job: Job) -> None:
    """The one file of libiberty that is used."""
    features = [f"-DHAVE_{header}_H" for header in ("ALLOCA", "LIMITS", "STDLIB", "STRING")]
    job.run(job.toolchain.program("gcc"), *FLAGS.split(), *features, "-Iinclude", "-c", "libiberty/cp-demangle.c")
    job.run(job.toolchain.program("ar"), "rcs", job.prefix / "lib/libiberty.a", "cp-demangle.o")
    shutil.copytree(job.source / "include", job.prefix / "include/libiberty")


RECIPES = {
    "graphviz": build_graphviz,
    "elfutils": build_elfutils,
    "fmtlib": build_fmt,
    "libiberty": build_demangler,
}


def add_conda_licence(licences: Licences, prefix: Path, name: str) -> None:
    records = (json.loads(file.read_text()) for file in (prefix / "conda-meta").glob(f"{name}-*.json"))
    record = next(record for record in records if record["name"] == name)
    texts = [file for file in Path(record["extracted_package_dir"], "info/licenses").rglob("*") if file.is_file()]
    licences.add(name, f"{record['version']}, from conda-forge", *sorted(texts))


def make_libraries(toolchain: Toolchain, prefix: Path) -> None:
    require_programs("cmake", "ninja", "make", "pkg-config", "bison", "flex", "m4", "perl", "git", "gcc")
    install_from_conda(prefix, toolchain.processor, *PREBUILT)
    licences = Licences(prefix / NOTICES)
    for name in PREBUILT.values():
        add_conda_licence(licences, prefix, name)
    licences.add("gcc", "libstdc++ and libgcc, from conda-forge", *(toolchain.prefix / "share/licenses").glob("*/*"))
    for package, folder in HEADERS.items():
        licences.add_debian_package(package)
        shutil.copytree(Path("/usr/include", folder), prefix / "include" / folder)
    with tempfile.TemporaryDirectory() as work:
        fetch_sources(Path(work), *RECIPES)
        for name, recipe in RECIPES.items():
            source = Path(work, name)
            recipe(Job(toolchain, source, prefix))
            origin = f"{version_of(source)}, built from the source package of that name"
            licences.add(name, origin, source / "debian/copyright")
    licences.finish()


def provide_libraries(toolchain: Toolchain) -> Path:
    recipe = str(toolchain.prefix) + Path(__file__).read_text() + LTDL.read_text()
    return cached(f"libraries-{toolchain.processor}", recipe, lambda prefix: make_libraries(toolchain, prefix))
