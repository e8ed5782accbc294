// SPDX-License-Identifier: MIT
/* Counts bytes with local and global atomics. */
#include "example.h"

enum {
    COUNT = 200003,
    BINS = 256
};

static cl_uchar bytes[COUNT];
static cl_uint bins[BINS], expected[BINS];

int main(void)
{
    for (size_t i = 0; i < COUNT; i++) {
        bytes[i] = example_random(128) + example_random(129);
        expected[bytes[i]]++;
    }

    struct example example = example_open(0);
    cl_kernel kernel = example_kernel(example_build(&example, "histogram.cl", NULL), "histogram");
    cl_mem in = example_buffer(&example, sizeof(bytes), bytes);
    cl_mem out = example_buffer(&example, sizeof(bins), NULL);
    size_t global = 2048, local = 128;
    cl_uint zero = 0;

    CHECK(clEnqueueFillBuffer(example.queue, out, &zero, sizeof(zero), 0, sizeof(bins), 0, NULL,
                              NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_uint), &(cl_uint){COUNT}));
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_mem), &out));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    example_read(&example, out, sizeof(bins), bins);

    size_t wrong = 0;
    for (size_t bin = 0; bin < BINS; bin++)
        wrong += bins[bin] != expected[bin];

    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "histogram with atomics", wrong);
}
