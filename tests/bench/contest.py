# SPDX-License-Identifier: MIT
"""What the benchmark's parts share: contenders that take turns, and tables of their speeds."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Callable, Iterable

BUILD = Path(__file__).resolve().parents[2] / "build"
HEDDLE = str(BUILD / "bin/heddle")
MEASURE = str(BUILD / "meson/tests/bench/measure")
GUEST = [HEDDLE, "run"]
HOSTED = [HEDDLE, "run", "--hosted"]

# Figures by the measurement's name, and those by the contender's.
Figures = dict[str, float]
Results = dict[str, Figures]


@dataclass
class Choices:
    """What the command line asks of each part."""
    # The OCL_ICD_VENDORS of each, by its name.
    peers: dict[str, str]
    rounds: int
    # The jobs or kernels to take; empty for all.
    only: list[str]
    # Whether whole jobs run in the guest too.
    jobs_in_guest: bool


def output_of(command: list[str]) -> str:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def on_peer(vendors: str, *launcher: str) -> list[str]:
    return ["env", f"OCL_ICD_VENDORS={vendors}", *launcher]


def measure(launcher: list[str], *names: str, program: str = MEASURE) -> Callable[[], Figures]:
    def take() -> Figures:
        lines = output_of([*launcher, program, *names]).splitlines()
        return {name: float(figure) for name, figure in map(str.split, lines)}
    return take


def take_turns(contenders: dict[str, Callable[[], Figures]], rounds: int) -> Results:
    """Keeps each contender's best figures."""
    results: Results = {contender: {} for contender in contenders}
    for number in range(rounds):
        for contender, take in contenders.items():
            print(f"round {number + 1} of {rounds}: {contender}", file=sys.stderr)
            for name, figure in take().items():
                results[contender][name] = min(figure, results[contender].get(name, figure))
    return results


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def print_table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] + ["--:"] * (len(header) - 1), *rows]:
        print("|", " | ".join(row), "|", flush=True)


def print_speeds(title: str, results: Results, mean: bool = False) -> None:
    """Shows the first contender's times, and how many times as fast each other one is."""
    base, *others = results
    speeds = {other: {name: seconds / results[other][name]
                      for name, seconds in results[base].items()} for other in others}
    rows = [[name, duration(seconds), *(f"{speeds[other][name]:.2f}x" for other in others)]
            for name, seconds in results[base].items()]
    if mean:
        rows.append(["geometric mean", "",
                     *(f"{geometric_mean(speeds[other].values()):.2f}x" for other in others)])
    print_table(title, ["", base, *others], rows)
