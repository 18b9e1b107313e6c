"""That the manual's page of findings has just the codes that the programs give."""

import re
import unittest

from workspace import ROOT


class Findings(unittest.TestCase):
    def test_each_code_has_a_row_of_its_severity(self):
        sources = [path for part in ("apps", "common") for path in (ROOT / part).rglob("*.cpp")]
        text = "".join(path.read_text() for path in sources)
        wrong = set(re.findall(r'\b(?:wrong\(|wrong_if\([^,]+,)\s*"([a-z-]+)",', text))
        warnings = set(re.findall(r'\b(?:warning\(|warn_of_sharing\(\w+,)\s*"([a-z-]+)",', text))
        tables = (ROOT / "docs/findings.md").read_text().split("\n## ")[1:]
        for codes, table in zip((wrong, warnings), tables):
            cells = "".join(re.findall(r"^\| ([^|]*)", table, re.MULTILINE))
            self.assertEqual(codes, set(re.findall("`([a-z-]+)`", cells)))
