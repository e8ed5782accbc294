# SPDX-License-Identifier: MIT
"""The manual's pages, and results in TAP."""

import re
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PAGES = [TOP / "README.md", TOP / "CONTRIBUTING.md", *sorted(TOP.glob("docs/*.md"))]


def prose(page: Path) -> str:
    """The page with its fenced blocks blanked, so that lines keep their numbers."""
    return re.sub(r"^```.*?^```$", lambda block: "\n" * block[0].count("\n"), page.read_text(),
                  flags=re.M | re.S)


def report(name: str, complaints: list[str]) -> None:
    print("not ok" if complaints else "ok", "-", name, flush=True)
    for line in complaints:
        print("#", line)
