#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""Runs the commands that the manual shows, which are its indented blocks.

Synopses and output go in fences instead. A block that cannot run here has, as the paragraph before
it, a comment "<!-- not run: WHY -->". `make` is only asked what it would do: see fixtures/bin/make.
"""

import os
import re
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path

from manual import PAGES, TOP, prose, report

STAGE = Path(os.environ["HEDDLE_STAGE"]).resolve()
BLOCK = re.compile(r"(?:<!-- not run: (.*) -->)?\n\n((?:    .*\n)+)")
INVITATION = re.compile(r"^heddle: .*: (gdb\S* -x .*)")


def furnish(folder: Path) -> None:
    """Gives the folder the files that the manual supposes a reader to have."""
    shutil.copytree(Path(__file__).parent / "fixtures", folder, dirs_exist_ok=True)
    for name, target in [("build", STAGE), ("presets", TOP / "presets"),
                         ("my-program", STAGE / "lib/heddle/examples/vector_add")]:
        (folder / name).symlink_to(target)
    page = (TOP / "docs/driver-development.md").read_text()
    (folder / "tiny").mkdir()
    (folder / "tiny/tiny.c").write_text(re.findall(r"^```c\n(.*?)^```", page, re.M | re.S)[0])
    subprocess.run(["spirv-as", "--target-env", "spv1.0", "k.spvasm", "-o", "k.spv"], cwd=folder,
                   check=True)


def complaints_of(script: str, folder: Path) -> list[str]:
    """Runs a block, and attaches GDB when it asks for that."""
    environment = dict(os.environ, PATH=f"{folder}/bin:{STAGE}/bin:{os.environ['PATH']}",
                       HEDDLE_CACHE_DIR=f"{folder}/cache", TMPDIR=str(folder))
    lines = []
    with subprocess.Popen(["bash", "-ec", script], cwd=folder, env=environment, text=True,
                          errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as shell:
        for line in shell.stdout:
            lines.append(line.rstrip())
            if invitation := INVITATION.match(line):
                subprocess.run(f"{invitation[1]} --batch -nx -ex detach", shell=True,
                               capture_output=True, check=False)
    if shell.returncode == 0:
        return []
    subprocess.run(["heddle", "down"], env=environment, capture_output=True, check=False)
    return [*lines[-20:], f"status {shell.returncode}"]


def main() -> None:
    blocks = [(page, block) for page in PAGES for block in BLOCK.finditer(prose(page))]
    print(f"1..{len(blocks)}")
    with tempfile.TemporaryDirectory(prefix="heddle-test.") as folder:
        furnish(Path(folder))
        for page, block in blocks:
            line = block.string.count("\n", 0, block.start(2)) + 1
            name = f"the commands at {page.name}:{line}"
            if block[1]:
                print(f"ok - {name} # SKIP {block[1]}")
            else:
                report(name, complaints_of(textwrap.dedent(block[2]), Path(folder)))


main()
