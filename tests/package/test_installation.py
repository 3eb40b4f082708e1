"""Installs graphlint outside the checkout in each way that users do, and gives it its main job.

Usage: test_installation.py BUILD_FOLDER [TEST_CLASS]
"""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
RECORDER = Path("lib/graphlint/libgraphlint_recorder.so")
TRACE = SOURCE / "tests/traces/adoption.known.trace"
TRACE_SOURCES = SOURCE / "tests/gate/adoption/known"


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

    def check_main_job(self, prefix: Path) -> None:
        work = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copy(TRACE, work / "graphlint.trace")
        graphlint = ["env", "-i", str(prefix / "bin/graphlint")]
        report = run(*graphlint, "check", "--source-root", TRACE_SOURCES, "--html", "report.html", cwd=work, expect=1)
        self.assertIn("cudaFree(server.table);", report)
        self.assertIn("svg width=", (work / "report.html").read_text())
        run(*graphlint, "dot", "graph.svg", cwd=work)
        self.assertIn("lookup", (work / "graph.svg").read_text())
        if (prefix / RECORDER).exists():
            self.assertIn("the recorder was loaded", run(*graphlint, "run", "--", "/bin/true", cwd=work, expect=4))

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
        self.assertLessEqual(needed, {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "ld-linux-x86-64.so.2"})


class Packages(Installation):
    prefix: Path
    wheel: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        options = ["--from-build", str(BUILD), "--output", str(cls.folder), "--allow-no-recorder"]
        tarball, wheel = run(SOURCE / "scripts/package", *options).splitlines()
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
        self.assertIn("libstdc++.so.6", [path.name for path in loaded])
        foreign = [path for path in loaded if not path.is_relative_to(self.prefix)]
        self.assertEqual([path for path in foreign if not re.match(r"ld-linux|lib(c|m|resolv)\.so", path.name)], [])

    def test_tarball_carries_licences(self) -> None:
        documents = self.prefix / "share/doc/graphlint"
        for name in "LICENSE", "third-party/libgvc6.copyright", "third-party/libstdc++6.copyright":
            self.assertGreater((documents / name).stat().st_size, 1000, name)

    def test_man_pages_format_without_warnings(self) -> None:
        for page in "man1/graphlint.1", "man5/graphlint.toml.5", "man7/graphlint-rules.7":
            self.assertEqual(run("groff", "-man", "-Tutf8", "-ww", "-z", self.prefix / "share/man" / page), "")

    def test_wheel_does_the_main_job_and_uninstalls(self) -> None:
        self.assertRegex(self.wheel.name, r"-py3-none-manylinux_2_\d+_\w+\.whl$")
        environment = self.folder / "venv"
        pip_install(self.wheel, environment)
        self.check_main_job(environment)
        self.check_python_package(environment, environment / "bin/python")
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


class FromGit(Installation):
    def test_pip_builds_and_installs_the_last_commit(self) -> None:
        pip_install(f"git+{SOURCE.as_uri()}", self.folder / "venv")
        self.check_main_job(self.folder / "venv")


if __name__ == "__main__":
    unittest.main()
