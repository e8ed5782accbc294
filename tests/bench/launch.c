// SPDX-License-Identifier: MIT
#include "tests/bench/launch.h"

#include <stdio.h>
#include <stdlib.h>

struct launch launch_open(struct bench *bench, const char *name)
{
    char options[100];

    snprintf(options, sizeof(options), "-DTILE=%d -DGROUP=%d -DMAX_STEPS=%d -DHASH_ROUNDS=%d", TILE,
             GROUP, MAX_STEPS, HASH_ROUNDS);
    cl_program program = example_build(&bench->cl, "kernels.cl", options);
    return (struct launch){.bench = bench, .name = name, .kernel = example_kernel(program, name)};
}

void *pass_zeros(struct launch *launch, size_t size)
{
    struct array *array = &launch->arrays[launch->argument_count++];

    *array = (struct array){.host = allocate(size), .size = size};
    return array->host;
}

float *pass_random_floats(struct launch *launch, size_t count)
{
    float *values = pass_zeros(launch, count * sizeof(*values));

    for (size_t i = 0; i < count; i++)
        values[i] = (float)example_random(1 << 20) / (1 << 20);
    return values;
}

uint32_t *pass_random_words(struct launch *launch, size_t count)
{
    uint32_t *values = pass_zeros(launch, count * sizeof(*values));

    for (size_t i = 0; i < count; i++)
        values[i] = example_random(1 << 16) << 16 | example_random(1 << 16);
    return values;
}

void pass_number(struct launch *launch, cl_uint value)
{
    CHECK(clSetKernelArg(launch->kernel, launch->argument_count++, sizeof(value), &value));
}

static void run_once(void *subject)
{
    struct launch *launch = subject;
    cl_command_queue queue = launch->bench->cl.queue;

    CHECK(clEnqueueNDRangeKernel(queue, launch->kernel, launch->dimensions, NULL, launch->global,
                                 launch->local, 0, NULL, NULL));
    CHECK(clFinish(queue));
    launch->runs++;
}

static void run(struct launch *launch)
{
    const struct example *cl = &launch->bench->cl;

    for (cl_uint i = 0; i < launch->argument_count; i++) {
        struct array *array = &launch->arrays[i];
        if (array->host) {
            array->buffer = example_buffer(cl, array->size, array->host);
            CHECK(clSetKernelArg(launch->kernel, i, sizeof(cl_mem), &array->buffer));
        }
    }
    /* A platform may compile at the first launch, which must not use up the sampling time. */
    run_once(launch);
    launch->seconds = best_time(run_once, launch);
    for (cl_uint i = 0; i < launch->argument_count; i++) {
        struct array *array = &launch->arrays[i];
        if (array->host) {
            example_read(cl, array->buffer, array->size, array->host);
            CHECK(clReleaseMemObject(array->buffer));
        }
    }
}

void run_line(struct launch *launch, size_t length)
{
    launch->dimensions = 1;
    launch->global[0] = length;
    launch->local[0] = GROUP;
    run(launch);
}

void run_square(struct launch *launch, size_t side)
{
    launch->dimensions = 2;
    launch->global[0] = launch->global[1] = side;
    launch->local[0] = launch->local[1] = TILE;
    run(launch);
}

double launch_close(struct launch *launch, size_t wrong_results)
{
    require(wrong_results == 0, launch->name);
    for (cl_uint i = 0; i < launch->argument_count; i++)
        free(launch->arrays[i].host);
    CHECK(clReleaseKernel(launch->kernel));
    return launch->seconds;
}
