# SPDX-License-Identifier: MIT
"""The stages of a job in Python, which computes some named arrays on the device and on the host."""

import os
import sys
from typing import Callable

import numpy as np

Arrays = dict[str, np.ndarray]

EXPECTED = "../reference/expected.npz"
RESULTS = "results.npz"


def run_stage(on_device: Callable[[], Arrays], on_host: Callable[[], Arrays],
              agree: Callable[[np.ndarray, np.ndarray], bool]) -> None:
    if sys.argv[1] == "prepare":
        np.savez(EXPECTED, **on_host())
    elif sys.argv[1] == "run":
        np.savez(RESULTS, **on_device())
    else:
        results = np.load(RESULTS)
        os.remove(RESULTS)
        for name, expected in np.load(EXPECTED).items():
            if results[name].shape != expected.shape or not agree(results[name], expected):
                sys.exit(f"{name} is wrong")
