#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Times everyday work on files in the current folder, and prints each name and its seconds."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

SMALL_WRITES = 5000
BLOCK = bytes(range(256)) * 4096
BLOCKS = 256
SOURCES = 4


def start_python() -> None:
    subprocess.run([sys.executable, "-c", "import argparse, json, subprocess"], check=True)


def write_project() -> None:
    for number in range(SOURCES):
        Path(f"part{number}.c").write_text(
            "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
            f'int {f"part{number}" if number else "main"}(void) {{ return puts("done") < 0; }}\n')
    objects = " ".join(f"part{number}.o" for number in range(SOURCES))
    Path("Makefile").write_text(f"CFLAGS = -O2\npart0: {objects}\n")


def build_project() -> None:
    subprocess.run(["make", "--silent", "--always-make", "-j2"], check=True)


def write_small() -> None:
    with open("small", "wb", buffering=0) as file:
        for _ in range(SMALL_WRITES):
            file.write(BLOCK[:100])


def write_large() -> None:
    with open("large", "wb", buffering=0) as file:
        for _ in range(BLOCKS):
            file.write(BLOCK)


def read_large() -> None:
    block = bytearray(len(BLOCK))
    with open("large", "rb", buffering=0) as file:
        if sum(iter(lambda: file.readinto(block), 0)) != BLOCKS * len(BLOCK):
            sys.exit("the large file has the wrong size")


def show(name: str, work: Callable[[], None], count: int = 1) -> None:
    start = time.monotonic()
    work()
    print(name, (time.monotonic() - start) / count)


with tempfile.TemporaryDirectory(dir=".") as folder:
    os.chdir(folder)
    write_project()
    show("start_python", start_python)
    show("build_project", build_project)
    show("write_100_bytes", write_small, SMALL_WRITES)
    show("write_256_MiB", write_large)
    show("read_256_MiB", read_large)
    os.chdir("..")
