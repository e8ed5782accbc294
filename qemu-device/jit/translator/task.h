/* SPDX-License-Identifier: MIT */
/* One request's memory, and the way out of a request that cannot be met. */
#ifndef HEDDLE_TRANSLATOR_TASK_H
#define HEDDLE_TRANSLATOR_TASK_H

#include <stddef.h>

/* Returns NULL, or the reason that the work gave for refusing. */
const char *task_run(void (*work)(void *argument), void *argument);
_Noreturn void task_refuse(const char *reason);

/* Zeroed memory, which lasts until task_release(). */
void *task_allocate(size_t count, size_t size);
/* Makes room for one more element after the given count, and returns where the array now is. */
void *task_grow(void *array, size_t count, size_t size);
void task_release(void);

#endif
