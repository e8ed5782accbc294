// SPDX-License-Identifier: MIT
/* Saves a built program to a file, then runs it from that file in a new context, with no source. */
#include "example.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 256
};

static size_t save(FILE *file)
{
    struct example example = example_open(0);
    cl_program program = example_build(&example, "squares.cl", NULL);
    size_t size;

    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
    unsigned char *binary = malloc(size);
    if (!binary)
        err(EXIT_FAILURE, "cannot hold the binary");
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));
    if (fwrite(binary, 1, size, file) != size)
        err(EXIT_FAILURE, "cannot save the binary");

    free(binary);
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(example.queue));
    CHECK(clReleaseContext(example.context));
    return size;
}

static cl_program load(const struct example *example, FILE *file, size_t size)
{
    unsigned char *binary = malloc(size);
    cl_int status;

    if (!binary || fseek(file, 0, SEEK_SET) != 0 || fread(binary, 1, size, file) != size)
        err(EXIT_FAILURE, "cannot load the binary");
    cl_program program = clCreateProgramWithBinary(example->context, 1, &example->device, &size,
                                                   (const unsigned char **)&binary, NULL, &status);
    free(binary);
    check_status(status, "clCreateProgramWithBinary");
    CHECK(clBuildProgram(program, 1, &example->device, NULL, NULL, NULL));
    return program;
}

int main(void)
{
    FILE *file = tmpfile();
    if (!file)
        err(EXIT_FAILURE, "cannot make a temporary file");
    size_t size = save(file);

    struct example example = example_open(0);
    cl_kernel kernel = example_kernel(load(&example, file, size), "squares");
    cl_uint squares[COUNT];
    cl_mem out = example_buffer(&example, sizeof(squares), NULL);
    size_t global = COUNT;

    fclose(file);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
    example_read(&example, out, sizeof(squares), squares);

    size_t wrong = 0;
    for (cl_uint i = 0; i < COUNT; i++)
        wrong += squares[i] != i * i;

    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    return example_close(&example, "saved and loaded binary", wrong);
}
