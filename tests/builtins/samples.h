/* SPDX-License-Identifier: MIT */
/* Arguments to try a function on: every pair of edge cases, then random ones with a fixed seed. */
#ifndef HEDDLE_TESTS_BUILTINS_SAMPLES_H
#define HEDDLE_TESTS_BUILTINS_SAMPLES_H

#include "tests/builtins/number.h"

#define MAX_ARITY 3

struct sample {
    number x, y, z;
};

/*
 * `arguments` holds NULL where the function takes no more. The count is a multiple of every vector
 * width. HEDDLE_TEST_SAMPLES sets how many samples are random. The caller frees the result.
 */
struct sample *make_samples(const struct type *const arguments[MAX_ARITY], size_t *count);

uint64_t random_bits(void);

#endif
