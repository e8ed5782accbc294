#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""CLBlast squares a matrix and applies it many times: tiled kernels that use local memory."""

import ctypes
from ctypes import c_float, c_size_t, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl

from stages import Arrays, run_stage

SIDE = 1024
SQUARINGS = 4
STEPS = 100
ROW_MAJOR, AS_IT_IS = 101, 111

generator = np.random.default_rng(1)
# The powers of an orthogonal matrix neither grow nor fade.
factor, _ = np.linalg.qr(generator.standard_normal((32, 32)))
rotation = np.kron(factor, factor).astype(np.float32)
start = generator.standard_normal(SIDE, dtype=np.float32)


def on_device() -> Arrays:
    library = ctypes.CDLL("libclblast.so.1")
    context = cl.Context(dev_type=cl.device_type.ALL)
    queue = cl.CommandQueue(context)
    side, one, zero = c_size_t(SIDE), c_float(1), c_float(0)

    def call(routine: str, *arguments: Any) -> None:
        status = library[routine](*arguments, ctypes.byref(c_void_p(queue.int_ptr)), None)
        assert status == 0, f"{routine} failed with {status}"

    def upload(array: np.ndarray) -> cl.Buffer:
        return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)

    def download(buffer: cl.Buffer, like: np.ndarray) -> np.ndarray:
        array = np.empty_like(like)
        cl.enqueue_copy(queue, array, buffer)
        return array

    def operand(buffer: cl.Buffer, stride: int) -> tuple[c_void_p, c_size_t, c_size_t]:
        return c_void_p(buffer.int_ptr), c_size_t(0), c_size_t(stride)

    a, b, x, y = map(upload, (rotation, rotation, start, start))
    for _ in range(SQUARINGS):
        call("CLBlastSgemm", ROW_MAJOR, AS_IT_IS, AS_IT_IS, side, side, side, one,
             *operand(a, SIDE), *operand(a, SIDE), zero, *operand(b, SIDE))
        a, b = b, a
    for _ in range(STEPS):
        call("CLBlastSgemv", ROW_MAJOR, AS_IT_IS, side, side, one, *operand(a, SIDE),
             *operand(x, 1), zero, *operand(y, 1))
        x, y = y, x
    return {"matrix": download(a, rotation)[::7], "vector": download(x, start)}


def on_host() -> Arrays:
    matrix, vector = np.linalg.matrix_power(rotation.astype(float), 1 << SQUARINGS), start
    for _ in range(STEPS):
        vector = matrix @ vector
    return {"matrix": matrix[::7], "vector": vector}


def agree(result: np.ndarray, expected: np.ndarray) -> bool:
    return np.linalg.norm(result - expected) < 1e-2 * np.linalg.norm(expected)


run_stage(on_device, on_host, agree)
