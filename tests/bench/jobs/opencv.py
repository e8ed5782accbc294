#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""OpenCV filters some frames of video as UMats: many small programs, on buffers of bytes."""

import os
from typing import Any, Callable

import numpy as np

from stages import Arrays, run_stage

# Without the first, OpenCV answers an OpenCL failure by quietly using the CPU. Without the second,
# it takes only a GPU.
os.environ |= {"OPENCV_OPENCL_RAISE_ERROR": "1", "OPENCV_OPENCL_DEVICE": ":ALL:0"}

import cv2  # noqa: E402

FRAMES = 8
WIDTH, HEIGHT = 1920, 1080

blotches = np.random.default_rng(1).integers(0, 256, (HEIGHT // 8, WIDTH // 8, 3), dtype=np.uint8)


def process(frame: Any) -> dict[str, Any]:
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    smooth = cv2.GaussianBlur(grey, (7, 7), 1.5)
    half = cv2.resize(smooth, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)
    turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 10, 1.5)
    return {"median": cv2.medianBlur(grey, 3),
            "dilated": cv2.dilate(smooth, np.ones((5, 5), np.uint8)),
            "gradient": cv2.Sobel(smooth, cv2.CV_8U, 1, 0, scale=0.25, delta=128),
            "equalised": cv2.equalizeHist(half),
            "bilateral": cv2.bilateralFilter(half, 5, 30, 3),
            "turned": cv2.warpAffine(smooth, turn, (WIDTH, HEIGHT))}


def process_all(upload: Callable[[np.ndarray], Any], download: Callable[[Any], Any]) -> Arrays:
    """Keeps one row of each frame's results, and the whole of the last."""
    picture = cv2.resize(blotches, (WIDTH, HEIGHT))
    rows = []
    for number in range(FRAMES):
        frame = upload(np.roll(picture, 5 * number, axis=0))
        results = {name: download(result) for name, result in process(frame).items()}
        rows += [result[100] for result in results.values()]
    return results | {"rows": np.concatenate(rows)}


def on_device() -> Arrays:
    assert cv2.ocl.useOpenCL(), "OpenCV found no OpenCL device"
    return process_all(cv2.UMat, cv2.UMat.get)


def on_host() -> Arrays:
    return process_all(np.asarray, np.asarray)


# OpenCV's two implementations round differently, and each filter passes that on.
run_stage(on_device, on_host, lambda result, expected: cv2.PSNR(result, expected) > 40)
