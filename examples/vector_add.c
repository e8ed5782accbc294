// SPDX-License-Identifier: MIT
/* Adds two vectors: one work-item an element, in work-groups that the runtime chooses. */
#include "example.h"

enum {
    COUNT = 100000
};

static float a[COUNT], b[COUNT], sum[COUNT];

int main(void)
{
    for (size_t i = 0; i < COUNT; i++) {
        a[i] = (float)example_random(1000) / 8;
        b[i] = (float)example_random(1000) / 3;
    }

    struct example example = example_open(0);
    cl_kernel kernel = example_kernel(example_build(&example, "vector_add.cl", NULL), "vector_add");
    cl_mem buffers[] = {
        example_buffer(&example, sizeof(a), a),
        example_buffer(&example, sizeof(b), b),
        example_buffer(&example, sizeof(sum), NULL),
    };
    size_t global = COUNT;

    for (cl_uint i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
    example_read(&example, buffers[2], sizeof(sum), sum);

    size_t wrong = 0;
    for (size_t i = 0; i < COUNT; i++)
        wrong += sum[i] != a[i] + b[i];

    for (size_t i = 0; i < 3; i++)
        CHECK(clReleaseMemObject(buffers[i]));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "vector addition", wrong);
}
