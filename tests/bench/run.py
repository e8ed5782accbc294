#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Measures Heddle beside its peers, taking turns in one run, and prints the ratios."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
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


def kernels(peers: dict[str, str], rounds: int) -> None:
    launchers = {name: on_peer(vendors) for name, vendors in peers.items()}
    launchers |= {"Heddle": GUEST, "Heddle hosted": HOSTED}
    contenders = {name: measure(launcher, "workloads") for name, launcher in launchers.items()}
    print_speeds("Kernels", take_turns(contenders, rounds), mean=True)


def interpreter(_peers: dict[str, str], _rounds: int) -> None:
    if not shutil.which("oclgrind"):
        print("\nThe interpreter is not measured: its peer, oclgrind, is not installed.")
        return
    launchers = {"Oclgrind": ["oclgrind"], "Heddle's interpreter": [*GUEST, "--engine", "interp"]}
    contenders = {name: measure(launcher, "--shrink", "8", "workloads")
                  for name, launcher in launchers.items()}
    print_speeds("Smaller kernels, interpreted", take_turns(contenders, 1), mean=True)


def checker(_peers: dict[str, str], _rounds: int) -> None:
    if not shutil.which("oclgrind"):
        print("\nThe checker is not measured: its peer, oclgrind, is not installed.")
        return
    own = measure([HEDDLE, "check"], "--shrink", "16", "workloads")()
    peer: Figures = {}
    for name in own:
        try:
            peer |= measure(["oclgrind", "--data-races", "--uninitialized"], "--shrink", "16",
                            name)()
        except subprocess.CalledProcessError:
            print(f"\nOclgrind fails on {name}, which is left out.")
    print_speeds("Tiny kernels, checked", {"Oclgrind": peer, "heddle check": own}, mean=True)


def model(_peers: dict[str, str], _rounds: int) -> None:
    interpreted = [*HOSTED, "--engine", "interp", "--preset", "h200"]
    contenders = {f"--clock {clock}": measure([*interpreted, "--clock", clock], "--shrink", "4",
                                              "workloads") for clock in ("real", "model")}
    print_speeds("The timing model, interpreted", take_turns(contenders, 1), mean=True)


def transfers(peers: dict[str, str], rounds: int) -> None:
    names = ["write_pageable", "read_pageable", "write_pinned", "read_pinned"]
    launchers = {"Heddle": GUEST, "Heddle hosted": HOSTED}
    launchers |= {f"{name} in the guest": on_peer(peers[name], *GUEST) for name in list(peers)[:1]}
    contenders = {"the host's memcpy":
                  lambda: dict.fromkeys(names, measure(HOSTED, "memcpy")()["memcpy"])}
    contenders |= {name: measure(launcher, *names) for name, launcher in launchers.items()}
    print_speeds("Transfers of 64 MiB", take_turns(contenders, rounds))


def overheads(peers: dict[str, str], rounds: int) -> None:
    names = ["launches_1", "launches_1000", "launches_10000", "buffers_1000", "buffers_10000",
             "build_new", "build_cached"]
    launchers = {f"{name} in the guest": on_peer(peers[name], *GUEST) for name in list(peers)[:1]}
    results = take_turns({name: measure(launcher, *names)
                          for name, launcher in (launchers | {"Heddle": GUEST}).items()}, rounds)
    print_speeds("Each launch, buffer and build", results)
    own = results["Heddle"]
    print(f"\nFrom its cache, Heddle is {own['build_new'] / own['build_cached']:.1f}x as fast.")


def scaling(_peers: dict[str, str], rounds: int) -> None:
    results = take_turns({"Heddle": measure(GUEST, "scaling"),
                          "Heddle hosted": measure(HOSTED, "scaling")}, rounds)
    names = list(results["Heddle"])
    rows = [[many, *(f"{duration(own[many])}, {own[many] / own[few]:.2f}x"
                     for own in results.values())] for few, many in zip(names[::2], names[1::2])]
    print_table("Time for each object, and against a tenth as many", ["", *results], rows)


def threads(_peers: dict[str, str], rounds: int) -> None:
    contenders = {f"--threads {count}": measure([*GUEST, "--threads", count], "mandelbrot",
                                                "hashing", "n_body") for count in ("1", "2")}
    print_speeds("Host threads", take_turns(contenders, rounds), mean=True)


def footprint(_peers: dict[str, str], _rounds: int) -> None:
    cases = {"An idle card": (HOSTED, ["idle_cpu"]),
             "The same with 16 GiB of VRAM": ([*HOSTED, "--vram", "16G"], ["idle_cpu"])}
    cases |= {name: (HOSTED, [name])
              for name in ("launches_1000", "launches_10000", "buffers_1000", "buffers_10000")}
    rows = []
    for title, (launcher, names) in cases.items():
        seconds, megabytes = measure(launcher, *names, "peak_megabytes")().values()
        rows.append([title, duration(seconds), f"{megabytes:.0f} MiB"])
    print_table("Hosted footprint", ["", "CPU a second, or time each", "Peak memory"], rows)


def files(_peers: dict[str, str], rounds: int) -> None:
    program = str(Path(__file__).with_name("files.py"))
    contenders = {name: measure(launcher, program=program)
                  for name, launcher in {"the host": [], "the guest": GUEST}.items()}
    print_speeds("Files", take_turns(contenders, rounds))


def time_of(*command: str) -> Figures:
    start = time.monotonic()
    output_of(list(command))
    return {"start and end": time.monotonic() - start}


def time_while_up() -> Figures:
    output_of([HEDDLE, "up"])
    try:
        return min((time_of(*GUEST, "true") for _ in range(3)), key=lambda one: [*one.values()])
    finally:
        output_of([HEDDLE, "down"])


def boots(_peers: dict[str, str], rounds: int) -> None:
    qemu = BUILD / "lib/heddle/qemu"
    # With no root to mount, the kernel stops just where it would have started init.
    bare = [str(qemu / "qemu-system-x86_64"), "-L", str(qemu), "-nodefaults", "-no-reboot",
            "-display", "none", "-machine", "q35", "-cpu", "max", "-smp", "2", "-m", "4G",
            "-kernel", str(BUILD / "lib/heddle/guest/stock/vmlinux"), "-append", "quiet panic=-1"]
    contenders = {"a bare boot": lambda: time_of(*bare),
                  "heddle run": lambda: time_of(*GUEST, "true"),
                  "after heddle up": time_while_up}
    print_speeds("Running true", take_turns(contenders, rounds))


PARTS = {part.__name__: part for part in (kernels, interpreter, checker, model, transfers,
                                          overheads, scaling, threads, footprint, files, boots)}


def parse_peer(text: str) -> tuple[str, str]:
    name, _, vendors = text.partition("=")
    if not Path(vendors).exists() or not vendors:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=PATH with a path that exists")
    return name, str(Path(vendors).resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--peer", action="append", type=parse_peer, metavar="NAME=PATH",
                        help="a platform, by its OCL_ICD_VENDORS; default: those installed")
    parser.add_argument("--rounds", type=int, choices=range(1, 11), default=2, metavar="N")
    arguments = parser.parse_args()
    for name in arguments.parts:
        if name not in PARTS:
            parser.error(f"no part is called '{name}'; there are: {', '.join(PARTS)}")
    installed = [(icd.stem, str(icd)) for icd in sorted(Path("/etc/OpenCL/vendors").glob("*.icd"))]

    # Caches of its own keep the run apart from earlier ones, and from a guest that is up.
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"HEDDLE_CACHE_DIR": folder, "POCL_CACHE_DIR": folder}
        os.environ.pop("OCL_ICD_VENDORS", None)
        for name in arguments.parts or PARTS:
            PARTS[name](dict(arguments.peer or installed), arguments.rounds)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
