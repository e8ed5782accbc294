/* SPDX-License-Identifier: MIT */
/* Commands, and their modelled times in microseconds. */
#ifndef HEDDLE_TESTS_TIMING_TIMED_H
#define HEDDLE_TESTS_TIMING_TIMED_H

#include "tests/support/device.h"

#include <stdbool.h>

#define MIB (1UL << 20)

#define assert_near(value, expected, tolerance)                                                    \
    ck_assert_double_eq_tol(value, expected, (expected) * (tolerance))

struct times {
    double queued, submitted, started, ended;
};

cl_command_queue profiled_queue(cl_command_queue_properties more);
cl_mem create_buffer(cl_mem_flags flags, size_t size);
void *pinned_memory(size_t size);

cl_event start_copy(cl_command_queue queue, bool to_host, cl_mem buffer, void *host, size_t size);

/* The kernel's arguments are these buffers, as far as they are not NULL, and then the number. */
struct launch {
    cl_program program;
    const char *name;
    size_t items;
    size_t group_size;
    cl_mem buffers[2];
    cl_int number;
};

cl_event start_kernel(cl_command_queue queue, struct launch launch);

/* These wait for the event. */
struct times times_of(cl_event event);
/* From QUEUED to END, and from START to END. */
double call_time(cl_event event);
double run_time(cl_event event);

#endif
