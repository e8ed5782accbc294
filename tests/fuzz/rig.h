/* SPDX-License-Identifier: MIT */
/* What the card's fuzzers share. Each input gets a card that works, and must leave one. */
#ifndef TESTS_FUZZ_RIG_H
#define TESTS_FUZZ_RIG_H

#include "tests/device/embedded.h"

/* Each fuzzer defines this. It starts with queue 0 ready, and may leave anything running. */
void fuzz(void);

bool input_is_left(void);
/* The next 1 to 8 bytes of the input; zeros once it has ended. */
uint64_t take(unsigned bytes);
#define TAKE_ONE_OF(array) ((array)[take(1) % COUNT_OF(array)])
/* A number that is small, or lies near the edge of some range that the card knows, or is any. */
uint64_t take_value(void);

/* Gives queue 0 a moment to finish its jobs, which may be endless. */
void let_it_run(void);

#endif
