// SPDX-License-Identifier: MIT
/* Transposes a matrix through local memory. */
#include "example.h"

enum {
    ROWS = 192,
    COLUMNS = 320
};

static float matrix[ROWS][COLUMNS], transposed[COLUMNS][ROWS];

int main(void)
{
    for (size_t y = 0; y < ROWS; y++)
        for (size_t x = 0; x < COLUMNS; x++)
            matrix[y][x] = (float)(y * COLUMNS + x);

    struct example example = example_open(0);
    cl_program program = example_build(&example, "transpose.cl", "-D TILE=16");
    cl_kernel kernel = example_kernel(program, "transpose");
    cl_mem in = example_buffer(&example, sizeof(matrix), matrix);
    cl_mem out = example_buffer(&example, sizeof(transposed), NULL);
    size_t global[] = {COLUMNS, ROWS}, local[] = {16, 16};

    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    example_read(&example, out, sizeof(transposed), transposed);

    size_t wrong = 0;
    for (size_t y = 0; y < ROWS; y++)
        for (size_t x = 0; x < COLUMNS; x++)
            wrong += transposed[x][y] != matrix[y][x];

    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "transpose through local memory", wrong);
}
