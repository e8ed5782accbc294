/* SPDX-License-Identifier: MIT */
/* One request's memory, and the way out of a request that cannot be met. */
#ifndef HEDDLE_TRANSLATOR_TASK_H
#define HEDDLE_TRANSLATOR_TASK_H

#include "uapi/heddle_packets.h"

#include <stddef.h>

/* The detail is for whoever reads the dumps. */
struct refusal {
    enum heddle_reason reason;
    const char *detail;
};

/* Returns what the work gave for refusing, or zeros. */
struct refusal task_run(void (*work)(void *argument), void *argument);
_Noreturn void task_refuse(enum heddle_reason reason, const char *detail);

/* Zeroed memory, which lasts until task_release(). */
void *task_allocate(size_t count, size_t size);
/* Makes room for one more element after the given count, and returns where the array now is. */
void *task_grow(void *array, size_t count, size_t size);
void task_release(void);

#define TASK_APPEND(array, count, ...)                                                             \
    ((array) = (__typeof__(array))task_grow((void *)(array), count, sizeof(__typeof__(*(array)))), \
     (array)[(count)++] = (__VA_ARGS__))

#endif
