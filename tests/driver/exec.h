/* SPDX-License-Identifier: MIT */
/* The jobs of jobs.h, on long-running queues. An event stands in for the fence. */
#ifndef HEDDLE_TESTS_DRIVER_EXEC_H
#define HEDDLE_TESTS_DRIVER_EXEC_H

#include "tests/driver/jobs.h"

#define PRIVATE DRM_HEDDLE_BO_PRIVATE
#define MANAGED (DRM_HEDDLE_BO_PRIVATE | DRM_HEDDLE_BO_MANAGED)

uint32_t long_queue_create(const struct client *client);
/* Makes the client's queue a long-running one that also reaches the process's memory. */
void go_long_running(struct client *client);

/* The job waits for the event job.wait.handle, if that is not 0. These two return its own. */
uint32_t exec(struct job job);
uint32_t exec_using(struct job job, const struct buffer *buffer, uint32_t use_flags);
/* Returns 0 or an errno. */
int try_exec(struct job job, const struct drm_heddle_use *use, uint32_t event);

bool event_is_pending(const struct client *client, uint32_t event);
/* These two wait, and return the job's errno. */
int event_error(const struct client *client, uint32_t event);
int exec_and_wait(struct job job);

/* Moves a buffer as a job's use would. */
void move_to_vram(struct client *client, const struct buffer *buffer);
void move_to_host(struct client *client, const struct buffer *buffer);

#endif
