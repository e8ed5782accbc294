# SPDX-License-Identifier: MIT
"""PyOpenCL's arrays, reductions, scans and random numbers, checked against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl import clmath, clrandom
from pyopencl.scan import ExclusiveScanKernel, InclusiveScanKernel

COUNT = 100_003

context = cl.Context(dev_type=cl.device_type.ALL)
queue = cl.CommandQueue(context)
generator = np.random.default_rng(1)

a, b = generator.random((2, COUNT))
a_device, b_device = cl_array.to_device(queue, a), cl_array.to_device(queue, b)
np.testing.assert_array_equal((a_device + b_device).get(), a + b)
np.testing.assert_allclose(clmath.sin(a_device).get(), np.sin(a), rtol=1e-14)
np.testing.assert_allclose(cl_array.dot(a_device, b_device).get(), a @ b, rtol=1e-12)
np.testing.assert_equal(cl_array.max(a_device).get(), a.max())

values = generator.integers(0, 100, COUNT, dtype=np.int32)
sums = np.cumsum(values)
for kernel, expected in (InclusiveScanKernel, sums), (ExclusiveScanKernel, sums - values):
    scanned = cl_array.to_device(queue, values)
    kernel(context, np.int32, "a+b", "0")(scanned)
    np.testing.assert_array_equal(scanned.get(), expected)

uniform = clrandom.PhiloxGenerator(context, seed=1).uniform(queue, COUNT, np.float32).get()
bins = np.histogram(uniform, 10, (0, 1))[0]
np.testing.assert_equal(bins.sum(), COUNT)
np.testing.assert_allclose(bins, COUNT / 10, rtol=0.05)

normal = clrandom.ThreefryGenerator(context, seed=1).normal(queue, COUNT, np.float64).get()
np.testing.assert_allclose([normal.mean(), normal.std()], [0, 1], atol=0.02)
print("arrays, scans and random numbers are correct on", context.devices[0].name)
