#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""PyOpenCL's arrays, sums, scans and sort: many generated programs, and short-lived buffers."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl import algorithm, clmath
from pyopencl.scan import InclusiveScanKernel

from stages import Arrays, run_stage

COUNT = 1 << 22
SORTED_COUNT = 1 << 20
STEPS = 20
# Only so many of each result are kept, so that writing them is a small part of the job.
EVERY = 61

generator = np.random.default_rng(1)
floats = generator.random(COUNT, dtype=np.float32)
integers = generator.integers(0, 1 << 24, COUNT, dtype=np.int32)


def on_device() -> Arrays:
    context = cl.Context(dev_type=cl.device_type.ALL)
    queue = cl.CommandQueue(context)
    x = start = cl_array.to_device(queue, floats)
    sums = []
    for _ in range(STEPS):
        x = 0.5 * clmath.sin(x) + start * clmath.exp(-x)
        sums.append(cl_array.dot(x, start).get())

    keys = cl_array.to_device(queue, integers)
    scanned = InclusiveScanKernel(context, np.int32, "a+b", "0")(keys & 255)
    odd, count, _ = algorithm.copy_if(keys, "ary[i] % 2")
    sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    (ordered,), _ = sort(keys[:SORTED_COUNT], key_bits=24)
    return {"iteration": x.get()[::EVERY], "sums": np.array(sums), "scan": scanned.get()[::EVERY],
            "selection": odd.get()[:int(count.get()):EVERY], "sort": ordered.get()[::EVERY]}


def on_host() -> Arrays:
    x = start = floats.astype(float)
    sums = []
    for _ in range(STEPS):
        x = 0.5 * np.sin(x) + start * np.exp(-x)
        sums.append(x @ start)
    return {"iteration": x[::EVERY], "sums": np.array(sums),
            "scan": np.cumsum(integers & 255)[::EVERY],
            "selection": integers[integers % 2 == 1][::EVERY],
            "sort": np.sort(integers[:SORTED_COUNT])[::EVERY]}


def agree(result: np.ndarray, expected: np.ndarray) -> bool:
    return np.allclose(result, expected, rtol=1e-4 if expected.dtype == float else 0)


run_stage(on_device, on_host, agree)
