"""Runs pytest on small projects, as a user would: test_plugin.py BUILD_FOLDER

GRAPHLINT_TEST_PYTESTS lists interpreters that have pytest and xdist, separated by colons. The default is Debian's.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv.pop(1)).resolve()
PYTHONS = os.environ.get("GRAPHLINT_TEST_PYTESTS", "/usr/bin/python3").split(":")

SUITE = """
    @pytest.fixture(scope="session")
    def shared():
        return gpu.Graph()

    def test_shared(shared):
        shared.replay()

    @pytest.mark.parametrize("length", [1, 2, 3, 4])
    def test_table(length):
        gpu.bad() if length > 2 else gpu.good()

    def test_without_gpu():
        pass

    def test_shared_again(shared):
        shared.replay()

    MARKER
    def test_wait_is_refused():
        with pytest.raises(RuntimeError):
            gpu.Graph(gpu.wait)
"""
TABLES = {"test_table[3]", "test_table[4]"}
EXPECTS = '@pytest.mark.graphlint(expect="illegal-call-in-capture", reason="it is the point")'


class Project(unittest.TestCase):
    python = PYTHONS[0]

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="graphlint plugin "))
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(HERE / "project/gpu.py", self.folder)
        # What the wheel's entry point does, and no other plugin that may be installed.
        self.write("pytest.ini", "[pytest]\naddopts = -p graphlint_pytest -p xdist.plugin --strict-markers")
        self.environment = {
            **os.environ,
            "PATH": f"{BUILD}/bin:{os.environ['PATH']}",
            "PYTHONPATH": str(HERE.parents[1] / "python"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "FAKE_LIBCUDA": str(BUILD / "tests/recorder/libcuda.so.1"),
        }

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text))

    def given(self, tests):
        self.write("test_it.py", "import os, subprocess, sys, time, unittest, pytest, gpu\n" + textwrap.dedent(tests))

    def command(self, status, *words):
        done = subprocess.run(
            words, cwd=self.folder, env=self.environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def pytest(self, status, *options):
        return self.command(status, self.python, "-m", "pytest", "--junit-xml=tests.xml", *options)

    def ended_in(self, kind):
        cases = ElementTree.parse(self.folder / "tests.xml").iter("testcase")
        return {case.get("name"): case.find(kind).text for case in cases if case.find(kind) is not None}

    def failures(self, *options):
        self.output = self.pytest(1, "--graphlint", *options)
        return self.ended_in("failure")


class Verdicts(Project):
    def test_exactly_the_tests_with_findings_fail_serially_and_under_xdist(self):
        for self.python in PYTHONS:
            for workers in "0", "2":
                with self.subTest(python=self.python, workers=workers):
                    self.given(SUITE.replace("MARKER", ""))
                    failures = self.failures("-n", workers)
                    self.assertEqual(set(failures), TABLES | {"test_wait_is_refused"})
                    self.assertRegex(failures["test_table[4]"], r"error\[stale-address\].*\n  --> gpu.py:\d+")
                    self.assertIn("test_it.py::test_table[4]", failures["test_table[4]"])
                    self.assertNotIn("test_table[3]", failures["test_table[4]"])
                    self.assertIn('graphlint(expect="illegal-call-in-capture")', failures["test_wait_is_refused"])
                    self.assertNotIn("`graphlint check` shows it", self.output)
                    self.given(SUITE.replace("MARKER", EXPECTS))
                    self.assertEqual(set(self.failures("-n", workers)), TABLES)

    def test_markers_hold_for_their_own_rule_and_test_and_in_the_trace(self):
        self.given("""
            @pytest.mark.graphlint(allow=["missing-edge", "stale-address"])
            class TestAllowed:
                def test_with(self): gpu.bad()
                def test_without(self): gpu.good()

            @pytest.mark.graphlint(allow="missing-edge")
            def test_other_rule(): gpu.bad()

            @pytest.mark.graphlint(expect="stale-address")
            def test_expects_in_vain(): gpu.good()

            def test_unmarked(): gpu.bad()
        """)
        failures = self.failures()
        self.assertEqual(set(failures), {"test_other_rule", "test_expects_in_vain", "test_unmarked"})
        self.assertIn("expects a finding of stale-address, and had none", failures["test_expects_in_vain"])
        self.pytest(0, "--graphlint", "-k", "TestAllowed")
        self.assertIn("the test's marker allows it", self.command(0, "graphlint", "check", "-v"))

    def test_a_wrong_marker_is_an_error(self):
        self.given("""
            @pytest.mark.graphlint(allow="stale-adress")
            def test_misspelt(): gpu.good()

            @pytest.mark.graphlint("stale-address")
            def test_bare(): gpu.good()
        """)
        self.pytest(1, "--graphlint")
        self.assertIn("did you mean 'stale-address'?", self.ended_in("error")["test_misspelt"])
        self.assertIn('takes expect="RULE"', self.ended_in("error")["test_bare"])

    def test_fixtures_children_and_other_kinds_of_test(self):
        self.given("""
            @pytest.fixture
            def bad_before():
                gpu.bad()

            @pytest.fixture
            def bad_after():
                yield
                gpu.bad()

            def test_child(): subprocess.run([sys.executable, "-c", "import gpu; gpu.bad()"], check=True)
            def test_good_child(): subprocess.run([sys.executable, "-c", "import gpu; gpu.good()"], check=True)
            def test_set_up(bad_before): pass
            def test_torn_down(bad_after): pass
            def test_fails_anyway(): gpu.bad(); assert 1 == 2
            def test_skips(): gpu.bad(); pytest.skip()

            def test_clears_environment(monkeypatch):
                monkeypatch.delenv("PYTEST_CURRENT_TEST")
                gpu.bad()

            class TestOld(unittest.TestCase):
                def test_unit(self): gpu.bad()
        """)
        failures = self.failures()
        names = {"child", "set_up", "fails_anyway", "skips", "clears_environment", "unit"}
        self.assertEqual(set(failures), {"test_" + name for name in names})
        self.assertEqual(set(self.ended_in("error")), {"test_torn_down"})
        self.assertRegex(self.output, r"(?s)assert 1 == 2.*- graphlint -.*stale-address.*test_fails_anyway")
        self.assertNotIn("`graphlint check` shows it", self.output)

    def test_a_capture_that_an_exception_leaves_open_is_blamed_on_its_own_test_and_line(self):
        self.given("""
            def test_abandons():
                with pytest.raises(ZeroDivisionError):
                    gpu.Graph(lambda: 1 / 0)
            def test_later():
                with pytest.raises(KeyError):
                    {}[1]
        """)
        self.assertEqual(set(self.failures()), {"test_abandons"})
        self.assertRegex(self.command(1, "graphlint", "check"), r"(?s)abandoned-capture.*1 / 0.*::test_abandons")

    def test_xfail_and_stopping_at_the_first_failure(self):
        self.given("""
            @pytest.mark.xfail(strict=True)
            def test_known(): gpu.bad()
            def test_first(): gpu.bad()
            def test_second(): gpu.bad()
        """)
        self.assertIn("1 xfailed", self.pytest(0, "--graphlint", "-k", "known"))
        self.assertEqual(set(self.failures("-x")), {"test_first"})


class Session(Project):
    def test_a_finding_outside_any_test_fails_the_session(self):
        self.given("gpu.bad()\ndef test_good(): gpu.good()")
        self.assertEqual(self.failures(), {})
        self.assertRegex(self.output, r"error\[stale-address\] at gpu.py:\d+, found outside any test")

    def test_a_baseline_the_configuration_and_the_level_apply(self):
        self.given(SUITE.replace("MARKER", ""))
        self.failures()
        self.command(3, "graphlint", "check", "--write-baseline", "known.json")
        self.assertIn("in the baseline", self.pytest(0, "--graphlint", "--graphlint-baseline", "known.json", "-n", "2"))
        self.pytest(0, "--graphlint", "--graphlint-fail-on=never")
        self.write("graphlint.toml", '[rules]\nstale-address = "note"')
        self.assertEqual(set(self.failures()), {"test_wait_is_refused"})
        self.write("other.toml", '[[suppress]]\nrule="stale-address"\ncaller="test_it.py::test_table[3]"\nreason="x"')
        self.assertEqual(set(self.failures("--graphlint-config=other.toml")), {"test_table[4]", "test_wait_is_refused"})

    def test_expectations_hold_for_all_workers_together_and_not_for_single_tests(self):
        self.given("@pytest.mark.parametrize('n', range(6))\ndef test_good(n): gpu.good()")
        self.write("graphlint.toml", "[expect]\nmin-graphs = 6")
        self.pytest(0, "--graphlint", "-n", "2")
        self.assertIn("only of a whole run", self.pytest(0, "--graphlint", "test_it.py::test_good[1]"))
        self.write("graphlint.toml", "[expect]\nmin-graphs = 7")
        self.assertIn("expects at least 7 graphs", self.pytest(1, "--graphlint"))

    def test_what_was_not_checked_does_not_pass(self):
        self.given("def test_cpu(): pass")
        self.assertIn("nothing to check", self.pytest(1, "--graphlint"))
        self.pytest(0, "--graphlint", "--graphlint-allow-empty")
        self.pytest(5, "--graphlint", "-k", "no_such_test")
        self.given("def test_crash(): gpu.good(); os.kill(os.getpid(), 9)")
        self.assertIn("killed by signal 9", self.pytest(3, "--graphlint"))

    def test_the_session_is_still_checked_if_the_follower_dies(self):
        self.given("""
            def test_kills():
                for child in open(f"/proc/self/task/{os.getpid()}/children").read().split():
                    os.kill(int(child), 9)
            def test_bad(): gpu.bad()
        """)
        self.assertEqual(self.failures(), {})
        self.assertIn("only when the session ends: it was killed", self.output)
        self.assertIn("after test_it.py::test_bad had ended", self.output)

    def test_probes_reach_the_recorder(self):
        self.given("def test_good(): gpu.good()")
        self.pytest(0, "--graphlint", "--graphlint-probe", "progress", "--graphlint-trace", "probed.trace")
        self.assertIn("markers-added", self.command(0, "graphlint", "events", "probed.trace"))

    def test_mistakes_are_refused_before_any_test_runs(self):
        self.given("open('imported', 'w')\ndef test_good(): gpu.good()")
        self.assertIn("missing.json", self.pytest(4, "--graphlint", "--graphlint-baseline=missing.json"))
        self.assertIn("progress", self.pytest(4, "--graphlint", "--graphlint-probe=progres"))
        self.assertIn("--graphlint-probe needs --graphlint", self.pytest(4, "--graphlint-probe=values"))
        script = "import pytest, sys; sys.exit(pytest.main(['--graphlint']))"
        self.assertIn("graphlint run", self.command(4, self.python, "-c", script))
        self.assertFalse((self.folder / "imported").exists())
        self.command(0, "graphlint", "run", "--", self.python, "-c", script)

    def test_without_the_option_or_without_running_tests_nothing_is_recorded(self):
        self.given(SUITE.replace("MARKER", EXPECTS))
        self.pytest(0)
        self.pytest(0, "--graphlint", "--collect-only")
        self.assertIn("--graphlint-baseline", self.pytest(0, "--graphlint", "--help"))
        self.assertFalse((self.folder / "graphlint.trace").exists())

    def test_an_old_pytest_still_works_and_says_what_the_option_needs(self):
        self.given("def test_cpu(): pass")
        script = "import pytest, sys; pytest.__version__ = '6.2.5'; sys.exit(pytest.main())"
        self.command(0, self.python, "-c", script)
        self.assertIn("needs Python 3.10 and pytest 7", self.command(4, self.python, "-c", script, "--graphlint"))

    def test_a_signal_reaches_the_tests(self):
        self.given("def test_slow(): gpu.good(); open('ready', 'w'); time.sleep(60)")
        command = [self.python, "-m", "pytest", "--graphlint"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True, **pipes) as process:
            while not (self.folder / "ready").exists() and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGTERM)
            self.assertIn("stopped by signal 15", process.communicate()[0])
        self.assertEqual(process.returncode, 2)


class WithoutThePlugin(Project):
    def test_every_report_names_the_test_and_junit_names_stay_the_same(self):
        self.write("pytest.ini", "[pytest]\naddopts = -p xdist.plugin")
        self.given(SUITE.replace("MARKER", ""))
        names = []
        for workers in "0", "3":
            reports = [f"--{kind}=out.{kind}" for kind in ("json", "sarif", "junit", "html")]
            pytest = [self.python, "-m", "pytest", "-n", workers]
            text = self.command(1, "graphlint", "run", "--github-annotations", *reports, "--", *pytest)
            self.assertIn("= in 2 tests: test_it.py::test_table[3], test_it.py::test_table[4]\n", text)
            self.assertRegex(text, r"::error .*test_table\[4\]")
            for kind in "sarif", "html":
                self.assertIn("test_it.py::test_table[4]", (self.folder / f"out.{kind}").read_text())
            findings = json.loads((self.folder / "out.json").read_text())["findings"]
            self.assertIn(["test_it.py::test_wait_is_refused"], [finding["tests"] for finding in findings])
            cases = ElementTree.parse(self.folder / "out.junit").iter("testcase")
            names.append(sorted((case.get("classname"), case.get("name")) for case in cases))
        self.assertEqual(names[0], names[1])
        self.assertRegex(str(names[0]), r"'graphlint.stale-address', 'test_it.py::test_table\[3\]: gpu.py:\d+'")


if __name__ == "__main__":
    unittest.main()
