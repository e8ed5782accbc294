// SPDX-License-Identifier: MIT
/* A moving average as one task: a single work-item, for work that is a sequence by nature. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS /* for clEnqueueTask */
#include "example.h"

#include <math.h>

enum {
    COUNT = 2000,
    WINDOW = 13,
    AVERAGES = COUNT - WINDOW + 1
};

static cl_int values[COUNT];
static float averages[AVERAGES];

int main(void)
{
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 100 + (cl_int)example_random(50);

    struct example example = example_open(0);
    cl_program program = example_build(&example, "moving_average.cl", NULL);
    cl_kernel kernel = example_kernel(program, "moving_average");
    cl_mem in = example_buffer(&example, sizeof(values), values);
    cl_mem out = example_buffer(&example, sizeof(averages), NULL);

    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){COUNT}));
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){WINDOW}));
    CHECK(clEnqueueTask(example.queue, kernel, 0, NULL, NULL));
    example_read(&example, out, sizeof(averages), averages);

    size_t wrong = 0;
    for (size_t i = 0; i < AVERAGES; i++) {
        double sum = 0;
        for (size_t j = 0; j < WINDOW; j++)
            sum += values[i + j];
        wrong += !(fabs(averages[i] - sum / WINDOW) < 1e-4);
    }

    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "moving average as a task", wrong);
}
