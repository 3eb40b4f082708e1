"""Gives scripts/check-layers small trees that keep or break each of its rules."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-layers"


class CheckLayers(unittest.TestCase):
    def faults_in(self, files: dict[str, str]) -> str:
        with tempfile.TemporaryDirectory() as root:
            for name, text in files.items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text)
            done = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (1 if done.stdout else 0, ""))
        return done.stdout

    def faults_of_include(self, source: str, target: str) -> str:
        return self.faults_in({source: f'\n#include "{target}"\n', target: ""})

    def test_a_folder_may_include_what_lies_below_it(self) -> None:
        for source, target in [
            ("tool/a.cpp", "trace/events/b.h"),
            ("model/frameworks/a.cpp", "model/edit.h"),
            ("analyzers/rules/a.cpp", "analyzers/b.h"),
            ("dot/a.cpp", "analyzers/compare/b.h"),
            ("recorder/a.cpp", "recorder/adapters/b.h"),
            ("recorder/adapters/a.cpp", "include/graphlint/b.h"),
            ("recorder/driver/hooks/a.h", "recorder/cpu/b.h"),
        ]:
            with self.subTest(source):
                self.assertEqual(self.faults_of_include(source, target), "")

    def test_nothing_above_or_beside_it(self) -> None:
        for source, target in [
            ("trace/events/a.h", "trace/b.h"),
            ("text/a.cpp", "trace/b.h"),
            ("model/a.cpp", "analyzers/b.h"),
            ("dump/a.cpp", "dot/b.h"),
            ("dot/a.cpp", "dump/b.h"),
            ("report/a.cpp", "tool/b.h"),
            ("tool/a.cpp", "recorder/b.h"),
            ("tool/a.cpp", "tests/b.h"),
            ("recorder/a.cpp", "trace/b.h"),
            ("recorder/cpu/a.cpp", "recorder/core/b.h"),
            ("recorder/core/a.cpp", "recorder/driver/b.h"),
            ("recorder/driver/a.cpp", "recorder/adapters/b.h"),
            ("recorder/adapters/a.cpp", "recorder/b.h"),
            ("analyzers/rules/a.cpp", "analyzers/rules/b.h"),
            ("analyzers/rules/a.cpp", "analyzers/compare/b.h"),
            ("analyzers/a.cpp", "model/edit.h"),
        ]:
            with self.subTest(source=source, target=target):
                self.assertRegex(self.faults_of_include(source, target), rf"^{source}:2: .* {target}\n$")

    def test_any_spelling_of_an_include_counts_unless_it_is_a_comment(self) -> None:
        for line in '#include "../tool/b.h"', " # include <tool/b.h>":
            self.assertIn("may not include tool/b.h", self.faults_in({"model/a.cpp": line, "tool/b.h": ""}))
        self.assertEqual(self.faults_in({"model/a.cpp": '/*\n#include "tool/b.h"\n*/', "tool/b.h": ""}), "")

    def test_a_cycle_through_the_recorders_source_files(self) -> None:
        files = {
            "recorder/core/a.h": "",
            "recorder/core/b.h": "",
            "recorder/core/a.cpp": '#include "a.h"\n#include "b.h"',
        }
        self.assertEqual(self.faults_in(files), "")
        self.assertIn("include each other", self.faults_in({**files, "recorder/core/b.cpp": '#include "a.h"'}))

    def test_a_new_folder_of_the_recorder_needs_a_row(self) -> None:
        self.assertIn("recorder/new/ has no row", self.faults_in({"recorder/new/a.h": ""}))

    def test_framework_names_in_code(self) -> None:
        for code in "in_pytorch", "kCuPy", "XLA_FLAGS", '"http://jax"', "isTritonKernel", "1'0 + libtorch + 1'0":
            with self.subTest(code):
                self.assertIn("model/a.cpp:1: ", self.faults_in({"model/a.cpp": code}))
                self.assertIn("names the framework", self.faults_in({"recorder/core/a.cpp": code}))
                homes = "model/frameworks/a.cpp", "recorder/adapters/python/a.cpp", "recorder/a.cpp"
                self.assertEqual(self.faults_in(dict.fromkeys(homes, code)), "")

    def test_comments_and_other_words_name_no_framework(self) -> None:
        self.assertEqual(
            self.faults_in({"tool/a.cpp": "char quote = '\"'; // PyTorch\n/* JAX */ maxLaunches, occupying"}), ""
        )

    def test_only_a_rules_documentation_may_name_one(self) -> None:
        documentation = 'constexpr RuleInfo kInfo{.bug = R"(}" torch)", .why = "} CuPy"};\n'
        self.assertEqual(self.faults_in({"analyzers/rules/a.cpp": documentation}), "")
        self.assertIn("a.cpp:2: ", self.faults_in({"analyzers/rules/a.cpp": documentation + 'help = "torch.where";'}))


if __name__ == "__main__":
    unittest.main()
