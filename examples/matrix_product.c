// SPDX-License-Identifier: MIT
/* Multiplies matrices tile by tile. They hold small integers, so every float sum is exact. */
#include "example.h"

enum {
    ROWS = 96,
    INNER = 128,
    COLUMNS = 64
};

static float a[ROWS][INNER], b[INNER][COLUMNS], c[ROWS][COLUMNS];

static size_t count_wrong(void)
{
    size_t wrong = 0;

    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column < COLUMNS; column++) {
            float sum = 0;
            for (size_t k = 0; k < INNER; k++)
                sum += a[row][k] * b[k][column];
            wrong += c[row][column] != sum;
        }
    }
    return wrong;
}

int main(void)
{
    for (size_t k = 0; k < INNER; k++) {
        for (size_t row = 0; row < ROWS; row++)
            a[row][k] = (float)example_random(19) - 9;
        for (size_t column = 0; column < COLUMNS; column++)
            b[k][column] = (float)example_random(19) - 9;
    }

    struct example example = example_open(0);
    cl_program program = example_build(&example, "matrix_product.cl", "-D TILE=16");
    cl_kernel kernel = example_kernel(program, "matrix_product");
    cl_mem buffers[] = {
        example_buffer(&example, sizeof(a), a),
        example_buffer(&example, sizeof(b), b),
        example_buffer(&example, sizeof(c), NULL),
    };
    size_t global[] = {COLUMNS, ROWS}, local[] = {16, 16};

    for (cl_uint i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){INNER}));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    example_read(&example, buffers[2], sizeof(c), c);

    for (size_t i = 0; i < 3; i++)
        CHECK(clReleaseMemObject(buffers[i]));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "tiled matrix product", count_wrong());
}
