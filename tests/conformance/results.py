# SPDX-License-Identifier: MIT
"""Verdicts on disk: a line is added as each case ends, so that a run can resume."""

import json
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from suites import FAIL, PASS, SKIP, Case

CRASH, TIMEOUT = "crash", "timeout"
FAILURES = (FAIL, CRASH, TIMEOUT)


class Results:
    """One suite's results in one place. A later line for a case replaces an earlier one."""

    def __init__(self, top: Path, place: str, suite: str) -> None:
        self.place, self.suite = place, suite
        self.folder = top / place / suite
        self.folder.mkdir(parents=True, exist_ok=True)
        self.file = self.folder / "verdicts.jsonl"

    def verdicts(self) -> dict[str, str]:
        verdicts = {}
        for line in self.file.read_text().splitlines() if self.file.exists() else []:
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # An interruption cut it short; the case runs again.
            verdicts[entry["case"]] = entry["verdict"]
        return verdicts

    def log(self, case: Case) -> Path:
        return self.folder / (quote(case.name, safe="@ ") + ".log")

    def add(self, case: Case, verdict: str, seconds: float, output: str) -> None:
        self.log(case).write_text(output)
        entry = {"case": case.name, "verdict": verdict, "seconds": round(seconds, 1)}
        with self.file.open("a") as file:
            file.write("\n" + json.dumps(entry))


def print_table(rows: list[tuple[Results, list[Case]]]) -> bool:
    """Prints Markdown, then the failures. Says whether every case ran and none failed."""
    failures, complete = [], True
    print("| Suite | Where | Passed | Failed | Skipped | Not run |\n|---|---|--:|--:|--:|--:|")
    for results, cases in rows:
        verdicts = results.verdicts()
        counts = Counter(verdicts.get(case.name) for case in cases)
        failed = [case for case in cases if verdicts.get(case.name) in FAILURES]
        print(f"| {results.suite} | {results.place} | {counts[PASS]} | {len(failed)} "
              f"| {counts[SKIP]} | {counts[None]} |")
        failures += [f"{verdicts[case.name]}: {results.log(case)}" for case in failed]
        complete &= not counts[None]
    print("", *failures, sep="\n")
    return complete and not failures
