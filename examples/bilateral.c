// SPDX-License-Identifier: MIT
/* A bilateral filter, which smooths noise and keeps edges. Lanes diverge at the image's border. */
#include "example.h"

#include <math.h>

enum {
    WIDTH = 96,
    HEIGHT = 64,
    RADIUS = 2
};

static const cl_float space_falloff = 0.125f, range_falloff = 20;
static float image[HEIGHT][WIDTH], filtered[HEIGHT][WIDTH];

static double filter_on_host(int x, int y)
{
    double sum = 0, weights = 0;

    for (int v = y - RADIUS; v <= y + RADIUS; v++) {
        for (int u = x - RADIUS; u <= x + RADIUS; u++) {
            if (u < 0 || u >= WIDTH || v < 0 || v >= HEIGHT)
                continue;
            double step = image[v][u] - image[y][x];
            int distance2 = (u - x) * (u - x) + (v - y) * (v - y);
            double weight = exp(-space_falloff * distance2 - range_falloff * step * step);
            sum += weight * image[v][u];
            weights += weight;
        }
    }
    return sum / weights;
}

int main(void)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            image[y][x] = (x > y ? 0.7f : 0.1f) + (float)example_random(200) / 1000;

    struct example example = example_open(0);
    cl_kernel kernel = example_kernel(example_build(&example, "bilateral.cl", NULL), "bilateral");
    cl_mem in = example_buffer(&example, sizeof(image), image);
    cl_mem out = example_buffer(&example, sizeof(filtered), NULL);
    size_t global[] = {WIDTH, HEIGHT};

    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){RADIUS}));
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_float), &space_falloff));
    CHECK(clSetKernelArg(kernel, 4, sizeof(cl_float), &range_falloff));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL));
    example_read(&example, out, sizeof(filtered), filtered);

    size_t wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += !(fabs(filtered[y][x] - filter_on_host(x, y)) < 1e-5);

    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "bilateral filter", wrong);
}
