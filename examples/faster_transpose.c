// SPDX-License-Identifier: MIT
/*
 * Three transposes, each of which mends what the profiler says of the one before:
 *
 *     heddle prof --preset fermi -- faster_transpose
 */
#include "example.h"

enum {
    SIDE = 1024
};

static float matrix[SIDE][SIDE], transposed[SIDE][SIDE];

/* Returns how many results are wrong. */
static size_t transpose(const struct example *example, cl_program program, const char *name)
{
    cl_mem in = example_buffer(example, sizeof(matrix), matrix);
    cl_mem out = example_buffer(example, sizeof(transposed), NULL);
    size_t global[] = {SIDE, SIDE / 4}, local[] = {32, 8}, wrong = 0;
    cl_int status, side = SIDE;

    cl_kernel kernel = clCreateKernel(program, name, &status);
    check_status(status, "clCreateKernel");
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    CHECK(clSetKernelArg(kernel, 2, sizeof(side), &side));
    CHECK(clEnqueueNDRangeKernel(example->queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    example_read(example, out, sizeof(transposed), transposed);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseMemObject(in));

    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            wrong += transposed[x][y] != matrix[y][x];
    return wrong;
}

int main(void)
{
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            matrix[y][x] = (float)(y * SIDE + x);

    struct example example = example_open(0);
    cl_program program = example_build(&example, "faster_transpose.cl", "");
    size_t wrong = transpose(&example, program, "naive") + transpose(&example, program, "tiled") +
                   transpose(&example, program, "padded");

    CHECK(clReleaseProgram(program));
    return example_close(&example, "three transposes", wrong);
}
