# SPDX-License-Identifier: MIT
"""OpenCV's filters on a UMat, checked against the same filters on the CPU."""

import os

import numpy as np

# Without this, OpenCV answers an OpenCL failure by quietly using the CPU.
os.environ["OPENCV_OPENCL_RAISE_ERROR"] = "1"
os.environ["OPENCV_OPENCL_CACHE_ENABLE"] = "0"

import cv2  # noqa: E402

FILTERS = {
    "Gaussian": lambda image: cv2.GaussianBlur(image, (5, 5), 1.5),
    "box": lambda image: cv2.blur(image, (3, 3)),
    "median": lambda image: cv2.medianBlur(image, 3),
    "Sobel": lambda image: cv2.Sobel(image, cv2.CV_32F, 1, 0),
}

assert cv2.ocl.useOpenCL(), "OpenCV found no OpenCL device"
picture = np.random.default_rng(1).integers(0, 256, (240, 320), dtype=np.uint8)
for name, apply in FILTERS.items():
    # OpenCV's two implementations may round a byte differently.
    np.testing.assert_allclose(apply(cv2.UMat(picture)).get().astype(float), apply(picture),
                               atol=1, err_msg=name)
print("filters are correct on", cv2.ocl.Device.getDefault().name())
