"""Installs graphlint outside the checkout in each way that users do, and gives it its main job.

Usage: test_installation.py BUILD_FOLDER [TEST_CLASS]
"""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(SOURCE / "packaging"))

from graphlint_elf import require_portable  # noqa: E402
from graphlint_toolchain import provide_toolchain  # noqa: E402
from graphlint_tree import PackagingError  # noqa: E402

BUILD = Path(sys.argv.pop(1)).resolve()
RECORDER = Path("lib/graphlint/libgraphlint_recorder.so")
FAKES = BUILD / "tests/recorder"
TRACE = SOURCE / "tests/traces/adoption.known.trace"
TRACE_SOURCES = SOURCE / "tests/gate/adoption/known"
LOADERS = {"ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}


def run(*command: str | Path, cwd: Path | None = None, expect: int = 0) -> str:
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != expect:
        raise AssertionError(f"{command} exited with {done.returncode}, not {expect}:\n{done.stdout}")
    return done.stdout


def pip_install(requirement: str | Path, environment: Path) -> None:
    run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/python", "-m", "pip", "install", "--no-index", "--no-cache-dir", requirement)


class Installation(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp(prefix="graphlint-test-")).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    def check_reports(self, *graphlint: str | Path) -> None:
        work = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copy(TRACE, work / "graphlint.trace")
        report = run(*graphlint, "check", "--source-root", TRACE_SOURCES, "--html", "report.html", cwd=work, expect=1)
        self.assertIn("cudaFree(server.table);", report)
        self.assertIn("svg width=", (work / "report.html").read_text())
        run(*graphlint, "dot", "graph.svg", cwd=work)
        self.assertIn("lookup", (work / "graph.svg").read_text())

    def check_main_job(self, prefix: Path) -> None:
        graphlint = ["env", "-i", str(prefix / "bin/graphlint")]
        self.check_reports(*graphlint)
        if (prefix / RECORDER).exists():
            report = run(*graphlint, "run", "--", FAKES / "fake_program", "stale", cwd=self.folder, expect=1)
            self.assertRegex(report, r"--> .*/program_\w+\.cpp:\d+")

    def check_probes_in_pytorch(self, prefix: Path) -> None:
        """On PyTorch's CPU kernels, behind the fake driver."""
        if not (BUILD / RECORDER).exists():
            return
        python = os.environ.get("GRAPHLINT_TEST_TORCHES", "").split(":")[-1]
        if not python:
            self.assertNotIn("GRAPHLINT_TEST_NO_SKIPS", os.environ)
            print("skipped: recording PyTorch needs GRAPHLINT_TEST_TORCHES", file=sys.stderr)
            return
        pretending = [python, str(SOURCE / "tests/recorder/site-packages/cuda/pretend.py"), str(FAKES / "libcuda.so.1")]
        cases = SOURCE / "tests/cases"
        options = ["--python", shlex.join(pretending), "--flags=--probe progress", "--keep", str(self.folder)]
        run(cases / "score.py", prefix / "bin/graphlint", "nan/distance_of_zero.py", *options, cwd=cases)

    def check_metadata(self, environment: Path) -> None:
        script = """from importlib import metadata
print(*(point.value for point in metadata.entry_points(group="pytest11")))
print(*(file.locate().resolve() for file in metadata.files("graphlint") if file.match("bin/graphlint")))"""
        lines = run(environment / "bin/python", "-c", script, cwd=self.folder).splitlines()
        self.assertEqual(lines, ["graphlint_pytest", str(environment / "bin/graphlint")])

    def check_python_package(self, prefix: Path, *python: str | Path) -> None:
        program = [*python, "-B", "-c", "import graphlint; print('recorded:', graphlint.is_recorded())"]
        self.assertEqual(run(*program, cwd=self.folder), "recorded: False\n")
        if (prefix / RECORDER).exists():
            output = run(prefix / "bin/graphlint", "run", "--", *program, cwd=self.folder, expect=4)
            self.assertIn("recorded: True", output)


class RecorderFloor(unittest.TestCase):
    def test_needs_no_glibc_newer_than_2_34(self) -> None:
        versions = run("readelf", "--version-info", "--wide", BUILD / RECORDER)
        self.assertLessEqual(max(int(minor) for minor in re.findall(r"Name: GLIBC_2\.(\d+)", versions)), 34)
        self.assertNotIn("GLIBC_ABI_", versions)

    def test_needs_only_what_every_system_has(self) -> None:
        needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", BUILD / RECORDER)))
        self.assertIn("libc.so.6", needed)
        self.assertLessEqual(needed, {"libc.so.6", "libm.so.6", "libgcc_s.so.1", *LOADERS})


class Packages(Installation):
    OPTIONS = ["--from-build", str(BUILD)]
    GLIBC = r"2_\d+"
    LICENCES = ["libgvc6", "libstdc++6", "libdw1"]

    prefix: Path
    wheel: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        options = [*cls.OPTIONS, "--output", str(cls.folder), "--allow-no-recorder"]
        tarball, wheel = run(SOURCE / "scripts/package", *options).splitlines()[-2:]
        cls.prefix, cls.wheel = cls.folder / "unpacked anywhere", Path(wheel)
        cls.prefix.mkdir()
        run("tar", "-xf", tarball, "-C", cls.prefix, "--strip-components=1")

    def test_tarball_does_the_main_job(self) -> None:
        self.assertEqual((self.prefix / RECORDER).exists(), (BUILD / RECORDER).exists())
        self.check_main_job(self.prefix)
        self.check_python_package(
            self.prefix, "env", f"PYTHONPATH={self.prefix}/share/graphlint/python", sys.executable
        )

    def test_tarball_loads_nothing_of_the_system_but_glibc(self) -> None:
        log = run(
            "env", "LD_DEBUG=files", self.prefix / "bin/graphlint", "dot", "a.svg", "--from", TRACE, cwd=self.folder
        )
        loaded = [Path(path) for path in re.findall(r"calling init: (.*)", log)]
        self.assertIn("libgvc.so.6", [path.name for path in loaded])
        foreign = [path for path in loaded if not path.is_relative_to(self.prefix)]
        self.assertEqual(
            [path for path in foreign if not re.match(r"ld-linux|lib(c|m|dl|pthread|rt|resolv)\.so", path.name)], []
        )

    def test_tarball_carries_licences(self) -> None:
        documents = self.prefix / "share/doc/graphlint"
        for name in "LICENSE", *(f"third-party/{name}.copyright" for name in self.LICENCES):
            self.assertGreater((documents / name).stat().st_size, 1000, name)

    def test_tarball_draws_png_with_the_systems_plugin(self) -> None:
        run(self.prefix / "bin/graphlint", "dot", "a.png", "--from", TRACE, cwd=self.folder)
        self.assertTrue((self.folder / "a.png").read_bytes().startswith(b"\x89PNG"))

    def test_man_pages_format_without_warnings(self) -> None:
        for page in "man1/graphlint.1", "man5/graphlint.toml.5", "man7/graphlint-rules.7":
            self.assertEqual(run("groff", "-man", "-Tutf8", "-ww", "-z", self.prefix / "share/man" / page), "")

    def test_wheel_does_the_main_job_and_uninstalls(self) -> None:
        self.assertRegex(self.wheel.name, rf"-py3-none-manylinux_{self.GLIBC}_{platform.machine()}\.whl$")
        environment = self.folder / "venv"
        pip_install(self.wheel, environment)
        self.check_main_job(environment)
        self.check_python_package(environment, environment / "bin/python")
        self.check_metadata(environment)
        run(environment / "bin/python", "-m", "pip", "uninstall", "--yes", "graphlint")
        self.assertEqual([path for path in environment.rglob("*graphlint*") if path.is_file()], [])

    def test_cmake_package_adds_tests(self) -> None:
        build = self.folder / "consumer"
        settings = [f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DTRACE={TRACE}"]
        run("cmake", "-GNinja", "-S", SOURCE / "tests/package/consumer", "-B", build, *settings)
        run("cmake", "--build", build)
        self.assertIn("error[stale-address]", run("ctest", "-R", "buggy", "--verbose", cwd=build, expect=8))
        self.assertIn("1 error", run("ctest", "-R", "tolerated", "--verbose", cwd=build))
        if (self.prefix / RECORDER).exists():
            run("ctest", "-R", "recorded", "--verbose", cwd=build)
            self.assertTrue((build / "recorded.trace").exists())


class PortablePackages(Packages):
    OPTIONS = ["--processor", platform.machine()]
    GLIBC = "2_28"
    LICENCES = ["graphviz", "elfutils", "fmtlib", "gcc", "libexpat", "liblzma", "libzlib", "libiberty", "zstd"]

    def test_everything_runs_on_glibc_2_28(self) -> None:
        toolchain = provide_toolchain(platform.machine())
        folder = toolchain.sysroot / "lib64"
        libgcc = toolchain.library("libgcc_s.so.1")
        loader = ["env", "LD_BIND_NOW=1", str(folder / "ld-2.28.so"), "--library-path", f"{folder}:{libgcc.parent}"]
        self.check_reports(*loader, self.prefix / "bin/graphlint")
        if (self.prefix / RECORDER).exists():
            raw = self.folder / "raw"
            preload = ["env", f"GRAPHLINT_RAW_DIR={raw}", f"LD_PRELOAD={RECORDER}", *loader[1:]]
            version = run(*preload, toolchain.sysroot / "usr/bin/getconf", "GNU_LIBC_VERSION", cwd=self.prefix)
            self.assertEqual(version, "glibc 2.28\n")
            self.assertTrue((raw / "loaded").exists())

    def test_wheel_records_pytorch_with_probes(self) -> None:
        pip_install(self.wheel, self.folder / "for-pytorch")
        self.check_probes_in_pytorch(self.folder / "for-pytorch")

    def test_a_binary_that_needs_more_is_refused(self) -> None:
        with self.assertRaisesRegex(PackagingError, r"needs glibc 2\.2\d"):
            require_portable(self.prefix, platform.machine(), 17)
        with self.assertRaisesRegex(PackagingError, "graphlint needs .*libgvc.*, which the package lacks"):
            require_portable(self.prefix / "bin", platform.machine(), 28)

    def test_a_missing_micromamba_is_named(self) -> None:
        programs = self.folder / "programs"
        programs.mkdir()
        for name in "dirname", "patchelf", "readelf":
            (programs / name).symlink_to(str(shutil.which(name)))
        (programs / "python3").symlink_to(sys.executable)
        bare = ["env", f"PATH={programs}", f"XDG_CACHE_HOME={self.folder}/cache"]
        self.assertIn("micromamba is not in PATH", run(*bare, SOURCE / "scripts/package", *self.OPTIONS, expect=1))


class FromGit(Installation):
    def test_pip_builds_and_installs_the_last_commit(self) -> None:
        pip_install(f"git+{SOURCE.as_uri()}", self.folder / "venv")
        self.check_main_job(self.folder / "venv")
        self.check_metadata(self.folder / "venv")
        self.check_probes_in_pytorch(self.folder / "venv")


if __name__ == "__main__":
    unittest.main()
