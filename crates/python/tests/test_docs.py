"""Runs the examples of docs/python.md, in one session."""

import doctest
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_page_runs_as_printed():
    shutil.copytree(ROOT / "configs", "configs", ignore=shutil.ignore_patterns("*.run"))
    page = (ROOT / "docs/python.md").read_text()
    session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted) == (0, page.count(">>> "))
