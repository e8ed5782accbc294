// SPDX-License-Identifier: MIT
/* Squares numbers in work-groups of one. That is legal, but idles 31 of each warp's 32 lanes. */
#include "example.h"

enum {
    COUNT = 4096
};

static cl_uint squares[COUNT];

int main(void)
{
    struct example example = example_open(0);
    cl_kernel kernel = example_kernel(example_build(&example, "squares.cl", NULL), "squares");
    cl_mem out = example_buffer(&example, sizeof(squares), NULL);
    size_t global = COUNT, local = 1;

    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    example_read(&example, out, sizeof(squares), squares);

    size_t wrong = 0;
    for (cl_uint i = 0; i < COUNT; i++)
        wrong += squares[i] != i * i;

    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "squares at local size 1", wrong);
}
