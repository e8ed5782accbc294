// SPDX-License-Identifier: MIT
/* Sums an array with shuffles between the lanes of each warp. */
#include "example.h"

enum {
    COUNT = 100003
};

static cl_uint values[COUNT];

int main(void)
{
    cl_uint total = 0, expected = 0;

    for (size_t i = 0; i < COUNT; i++) {
        values[i] = example_random(1000);
        expected += values[i];
    }

    struct example example = example_open(0);
    cl_kernel kernel =
        example_kernel(example_build(&example, "warp_reduction.cl", "-cl-std=CL3.0"), "sum");
    cl_mem in = example_buffer(&example, sizeof(values), values);
    cl_mem out = example_buffer(&example, sizeof(total), &total);
    size_t global = 4096, local = 128;

    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_uint), &(cl_uint){COUNT}));
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_mem), &out));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    example_read(&example, out, sizeof(total), &total);

    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "reduction with warp shuffles", total != expected);
}
