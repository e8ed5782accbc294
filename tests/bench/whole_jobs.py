# SPDX-License-Identifier: MIT
"""Times whole jobs of real programs, from start to exit, with empty caches and again.

A job is a script in jobs/ that takes the name of a stage. It runs in a folder that holds all its
caches, beside a folder called reference:

    prepare   once, with no OpenCL: leaves the inputs and the expected results in ../reference
    run       the part that is timed
    check     fails unless the last run's results are right
"""

import ctypes
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from contest import GUEST, HOSTED, Choices, Figures, Results, on_peer, print_speeds, take_turns

SCRIPTS = Path(__file__).resolve().with_name("jobs")
JOBS = {"hashcat": "hashcat.sh", "ffmpeg": "ffmpeg.sh", "darktable": "darktable.sh",
        "pyopencl": "arrays.py", "opencv": "opencv.py", "clblast": "clblast.py"}
PR_SET_CHILD_SUBREAPER = 36


def run_stage(job: str, stage: str, folder: Path, launcher: list[str]) -> None:
    folders = {f"XDG_{kind.upper()}_HOME": folder / kind for kind in ("cache", "config", "data")}
    for path in folders.values():
        path.mkdir(parents=True, exist_ok=True)
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("HEDDLE_CACHE_DIR", "POCL_CACHE_DIR")}
    # The program's own threads would compete with the platform's, and spin.
    environment |= folders | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([*launcher, SCRIPTS / JOBS[job], stage], cwd=folder, env=environment,
                   stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)


def processor_time_of_children() -> float:
    """Waits for them all, since a platform's helper processes may outlive the job."""
    try:
        while True:
            os.wait()
    except ChildProcessError:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime


def time_run(job: str, folder: Path, launcher: list[str]) -> tuple[float, float]:
    """Returns the time that passed, and the processor time."""
    used, start = processor_time_of_children(), time.monotonic()
    run_stage(job, "run", folder, launcher)
    times = time.monotonic() - start, processor_time_of_children() - used
    run_stage(job, "check", folder, [])
    return times


def time_job(job: str, launchers: dict[str, list[str]], rounds: int) -> Results:
    """Returns each contender's figures, by the title of their table."""
    with tempfile.TemporaryDirectory() as top:
        folders = {name: Path(top, str(number)) for number, name in enumerate(launchers)}
        run_stage(job, "prepare", Path(top, "reference"), [])

        def turn(name: str, title: str) -> Figures:
            seconds, used = time_run(job, folders[name], launchers[name])
            return {title: seconds, f"{title}, by processor time": used}

        def runs(title: str, count: int) -> Results:
            return take_turns({name: lambda name=name: turn(name, title) for name in launchers},
                              count)

        first, again = runs("Whole jobs with empty caches", 1), runs("Whole jobs again", rounds)
    return {name: again[name] | first[name] for name in launchers}


def jobs(choices: Choices) -> None:
    if unknown := set(choices.only) - set(JOBS):
        sys.exit(f"bench: no job is called '{unknown.pop()}'; there are: {', '.join(JOBS)}")
    if not choices.peers:
        print("\nWhole jobs are not measured: they need a peer, such as PoCL.")
        return
    peer, vendors = next(iter(choices.peers.items()))
    launchers = {peer: on_peer(vendors), "Heddle hosted": HOSTED}
    if choices.jobs_in_guest:
        launchers["Heddle"] = GUEST

    # Orphans become children of this process, so that their processor time is counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    tables: dict[str, Results] = {}
    for job in choices.only or JOBS:
        print(job, file=sys.stderr)
        for name, figures in time_job(job, launchers, choices.rounds).items():
            for title, seconds in figures.items():
                tables.setdefault(title, {}).setdefault(name, {})[job] = seconds
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 0)
    for title, results in tables.items():
        print_speeds(title, results, mean=True)
