"""The manual's links lead somewhere, and its examples are true: test_manual.py GRAPHLINT"""

import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GRAPHLINT = sys.argv.pop(1)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run(*arguments):
    return subprocess.run([GRAPHLINT, *arguments], cwd=ROOT, capture_output=True, text=True).stdout


class Manual(unittest.TestCase):
    def test_links_lead_to_a_file_and_a_heading(self):
        for page in PAGES:
            for link in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', prose_of(page)):
                with self.subTest(page=page.name, link=link):
                    file, _, anchor = link.partition("#")
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())

    def test_examples_that_read_a_shipped_trace_show_what_it_gives(self):
        text = "".join(page.read_text() for page in PAGES)
        examples = re.findall(r"(?ms)^\$ graphlint ((?:check|graphs|diff|events) [^\n]*)\n(.*?)^(?:```|\$ )", text)
        self.assertGreater(len(examples), 5)
        for command, shown in examples:
            with self.subTest(command=command):
                pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
                self.assertRegex(run(*shlex.split(command)), "(?s)" + pattern)

    def test_commands_use_only_options_that_exist(self):
        for page in PAGES:
            for command, rest in re.findall(r"graphlint ([a-z]+) ((?:(?! -- )[^`|#\n])*)", page.read_text()):
                for option in re.findall(r"(?<![\w-])--[a-z-]+", rest):
                    with self.subTest(page=page.name, command=command):
                        self.assertIn(option, run(command, "--help"))


if __name__ == "__main__":
    unittest.main()
