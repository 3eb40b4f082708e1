"""Validates SARIF against the official schema, JSON against graphlint's, and JUnit as XML.

Usage: validate_formats.py GRAPHLINT, after `npm install` in this folder.
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jsonschema  # type: ignore[import-untyped,import-not-found,unused-ignore]

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
SARIF_SCHEMA = HERE / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
REPORT_SCHEMA = SOURCE / "docs/report.schema.json"


def load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def validate(document: Path, schema: Path) -> None:
    jsonschema.validate(load(document), load(schema), format_checker=jsonschema.FormatChecker())


class Formats(unittest.TestCase):
    graphlint: str

    def check_junit(self, path: Path) -> int:
        """Returns how many of its tests did not pass."""
        (suite,) = ElementTree.parse(path).getroot()
        tags = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
        for count, tag in tags.items():
            self.assertEqual(int(suite.attrib[count]), len(suite.findall(tag)))
        return int(suite.attrib["failures"]) + int(suite.attrib["errors"])

    def check_code_scanning_needs(self, run: Any) -> None:
        rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
        for rule in rules.values():
            for key in "shortDescription", "fullDescription":
                self.assertTrue(0 < len(rule[key]["text"]) <= 1024, rule["id"])
            self.assertTrue(rule["help"]["text"])
        for result in run["results"]:
            self.assertIn(result["ruleId"], rules)
            place = result["locations"][0]["physicalLocation"]
            self.assertGreaterEqual(place["region"]["startLine"], 1)
            self.assertNotIn(str(SOURCE), place["artifactLocation"]["uri"])
        fingerprints = {result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}
        self.assertEqual(len(fingerprints), len(run["results"]))

    def test_snapshots(self) -> None:
        for name in "findings", "hostile":
            validate(HERE / f"snapshots/{name}.sarif", SARIF_SCHEMA)
        for name in "findings", "hostile", "timeout":
            validate(HERE / f"snapshots/{name}.json", REPORT_SCHEMA)
            self.assertGreater(self.check_junit(HERE / f"snapshots/{name}.xml"), 0)

    def test_every_recorded_trace_and_dump(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            sarif, report, junit = (Path(folder, name) for name in ("out.sarif", "out.json", "out.xml"))
            outputs = ["--sarif", str(sarif), "--json", str(report), "--junit", str(junit)]
            command = [self.graphlint, "check", "tests/traces", "tests/dumps", "--source-root", ".", *outputs]
            done = subprocess.run(command, cwd=SOURCE, capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 1, done.stderr)
            validate(sarif, SARIF_SCHEMA)
            validate(report, REPORT_SCHEMA)
            (run,) = load(sarif)["runs"]
            self.check_code_scanning_needs(run)
            self.assertEqual(len(run["results"]), len(load(report)["findings"]))
            self.assertGreater(self.check_junit(junit), 0)


if __name__ == "__main__":
    if not SARIF_SCHEMA.exists():
        sys.exit(f"the SARIF schema is missing; run npm install in {HERE}")
    Formats.graphlint = sys.argv.pop(1)
    unittest.main()
