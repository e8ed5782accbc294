// SPDX-License-Identifier: MIT
/* Shades an image of bytes at local sizes 1 and 16, and times both with profiling events. */
#include "example.h"

#include <math.h>
#include <stdio.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    PIXELS = WIDTH * HEIGHT
};

static const cl_float gain = 1.75f;
static cl_uchar image[PIXELS], shaded[PIXELS];

static double microseconds(cl_event event)
{
    cl_ulong start, end;

    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start, NULL));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL));
    return (double)(end - start) / 1000;
}

static size_t shade(const struct example *example, cl_kernel kernel, size_t local_size)
{
    cl_mem out = example_buffer(example, sizeof(shaded), NULL);
    size_t global[] = {WIDTH, HEIGHT}, local[] = {local_size, 1};
    cl_event done;

    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    CHECK(clEnqueueNDRangeKernel(example->queue, kernel, 2, NULL, global, local, 0, NULL, &done));
    example_read(example, out, sizeof(shaded), shaded);
    printf("local size %2zu: %.0f us\n", local_size, microseconds(done));
    CHECK(clReleaseEvent(done));
    CHECK(clReleaseMemObject(out));

    size_t wrong = 0;
    for (size_t i = 0; i < PIXELS; i++)
        wrong += shaded[i] != (cl_uchar)fmin(fmax((image[i] - 128.0) * gain + 128, 0), 255);
    return wrong;
}

int main(void)
{
    for (size_t i = 0; i < PIXELS; i++)
        image[i] = example_random(256);

    struct example example = example_open(CL_QUEUE_PROFILING_ENABLE);
    cl_program program = example_build(&example, "image_shader.cl", NULL);
    cl_kernel kernel = example_kernel(program, "image_shader");
    cl_mem in = example_buffer(&example, sizeof(image), image);

    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CHECK(clSetKernelArg(kernel, 2, sizeof(gain), &gain));
    size_t wrong = shade(&example, kernel, 1);
    wrong += shade(&example, kernel, 16);

    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "byte image shader", wrong);
}
