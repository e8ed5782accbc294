#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""Whatever the manual points to exists: pages, headings, files and functions."""

import re
from pathlib import Path
from typing import Iterator

from manual import PAGES, TOP, prose, report


def anchors(page: Path) -> list[str]:
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)]


def broken_references(page: Path) -> Iterator[str]:
    text = prose(page)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"a link to {path}#{anchor}"
    for path, folder in re.findall(r"`(([a-z-]+)/[a-z0-9_./-]*)`", text):
        if folder != "build" and (TOP / folder).is_dir() and not (TOP / path).exists():
            yield f"the path {path}"
    for function, path in re.findall(r"`(\w+)\(\)` in \[[^]]*\]\(([^)]*)\)", text):
        if not re.search(rf"^\w.*\b{function}\(", (page.parent / path).read_text(), re.M):
            yield f"{function}() in {path}"


print(f"1..{len(PAGES) + 1}")
for page in PAGES:
    report(f"the references of {page.name}", list(broken_references(page)))
report("the README lists each page",
       [page.name for page in PAGES[1:] if f"{page.name})" not in prose(PAGES[0])])
