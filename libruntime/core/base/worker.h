/* SPDX-License-Identifier: MIT */
/* The threads that do the runtime's work in the background. They start at first use. */
#ifndef HEDDLE_CORE_WORKER_H
#define HEDDLE_CORE_WORKER_H

#include "libruntime/core/base/list.h"

#include <pthread.h>
#include <stdint.h>

/* Once it runs, a task belongs to its function, which may free it. */
struct task {
    struct list link;
    void (*run)(struct task *task);
};

enum lane {
    LANE_HOST_STEPS, /* side by side */
    LANE_CALLBACKS,  /* one at a time, in order */
    LANE_DISPOSAL,   /* likewise */
    LANE_COUNT,
};

void worker_post(enum lane lane, struct task *task);
/* Runs a list of tasks on the calling thread. */
void tasks_run(struct list *tasks);

/* Whether the caller is one of the lanes' threads. */
bool worker_is_calling(void);

/* False once CLOCK_MONOTONIC has passed the deadline. */
bool wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline_ns);

/* Starts a detached thread that takes none of the application's signals. Returns an errno. */
int thread_start(const char *name, void *(*run)(void *), void *argument);

#endif
