// SPDX-License-Identifier: MIT
/* One kernel sends primes down a pipe, and another counts their last digits. */
#include "example.h"

enum {
    LIMIT = 20000
};

static void sieve(cl_uint counts[10])
{
    static bool is_composite[LIMIT];

    for (size_t number = 2; number < LIMIT; number++) {
        counts[number % 10] += !is_composite[number];
        for (size_t multiple = number * number; multiple < LIMIT; multiple += number)
            is_composite[multiple] = true;
    }
}

int main(void)
{
    struct example example = example_open(0);
    cl_program program = example_build(&example, "pipeline.cl", "-cl-std=CL3.0");
    cl_uint counts[10] = {0}, expected[10] = {0};
    cl_mem out = example_buffer(&example, sizeof(counts), counts);
    cl_int status;

    CHECK(clRetainProgram(program));
    cl_kernel producer = example_kernel(program, "find_primes");
    cl_kernel consumer = example_kernel(program, "count_last_digits");
    cl_mem primes = clCreatePipe(example.context, 0, sizeof(cl_uint), LIMIT / 2, NULL, &status);
    check_status(status, "clCreatePipe");

    CHECK(clSetKernelArg(producer, 0, sizeof(cl_mem), &primes));
    CHECK(clSetKernelArg(consumer, 0, sizeof(cl_mem), &primes));
    CHECK(clSetKernelArg(consumer, 1, sizeof(cl_mem), &out));
    /* The range is no multiple of the work-group, so the last one is smaller. */
    CHECK(clEnqueueNDRangeKernel(example.queue, producer, 1, &(size_t){2}, &(size_t){LIMIT - 2},
                                 &(size_t){128}, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(example.queue, consumer, 1, NULL, &(size_t){256}, NULL, 0, NULL,
                                 NULL));
    example_read(&example, out, sizeof(counts), counts);

    size_t wrong = 0;
    sieve(expected);
    for (size_t digit = 0; digit < 10; digit++)
        wrong += counts[digit] != expected[digit];

    CHECK(clReleaseMemObject(primes));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(producer));
    CHECK(clReleaseKernel(consumer));
    return example_close(&example, "two kernels and a pipe", wrong);
}
