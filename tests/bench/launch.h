/* SPDX-License-Identifier: MIT */
/* A kernel of kernels.cl with its arguments, which are passed in order. */
#ifndef HEDDLE_BENCH_LAUNCH_H
#define HEDDLE_BENCH_LAUNCH_H

#include "tests/bench/bench.h"

#include <stdint.h>

/* The kernels know these too. */
enum {
    TILE = 16,
    GROUP = TILE * TILE,
    MAX_STEPS = 256,
    HASH_ROUNDS = 64
};

enum {
    MAX_ARGUMENTS = 5
};

struct launch {
    struct bench *bench;
    const char *name;
    cl_kernel kernel;
    cl_uint argument_count;
    struct array {
        void *host;
        size_t size;
        cl_mem buffer;
    } arrays[MAX_ARGUMENTS];

    cl_uint dimensions;
    size_t global[2], local[2];
    /* How often it ran, and its best time. */
    unsigned runs;
    double seconds;
};

struct launch launch_open(struct bench *bench, const char *name);

/* Each array goes to the device before the runs and comes back after them. */
void *pass_zeros(struct launch *launch, size_t size);
float *pass_random_floats(struct launch *launch, size_t count);
uint32_t *pass_random_words(struct launch *launch, size_t count);
void pass_number(struct launch *launch, cl_uint value);

/* These time it over a line or a square of work-items, in work-groups of GROUP. */
void run_line(struct launch *launch, size_t length);
void run_square(struct launch *launch, size_t side);

/* Frees the arrays, and returns the time if no result was wrong. */
double launch_close(struct launch *launch, size_t wrong_results);

#endif
