/* SPDX-License-Identifier: MIT */
/* Jobs of one packet, and their fences. A fence here is the handle of a binary syncobj. */
#ifndef HEDDLE_TESTS_DRIVER_JOBS_H
#define HEDDLE_TESTS_DRIVER_JOBS_H

#include "tests/driver/client.h"

/* A job that has been written. Change its queue, wait or signal before submitting it. */
struct job {
    struct client *client;
    uint32_t queue;
    uint64_t commands;
    uint32_t size;
    const volatile struct heddle_record *record;
    /* Each is left out while its handle is zero. */
    struct drm_heddle_sync wait;
    struct drm_heddle_sync signal;
};

/* Holds a kernel in a loop, in which it counts `beats`. Once opened, it writes 1 to `target`. */
struct gate {
    uint32_t open;
    uint32_t beats;
    uint64_t target;
    uint32_t passed;
};

struct job marker_job(struct client *client);
struct job fill_job(struct client *client, uint64_t address, uint64_t size, uint32_t value);
struct job copy_job(struct client *client, uint64_t to, uint64_t from, uint64_t size);
/* Runs work-groups of one work-item. */
struct job launch_job(struct client *client, uint64_t code, uint32_t code_size, uint64_t arguments,
                      uint64_t groups);
struct job gate_job(struct client *client, volatile struct gate **gate);
/* With a gate of the caller's own. */
struct job gate_job_at(struct client *client, uint64_t gate);
/* Finishes one work-group after another, for days. */
struct job endless_job(struct client *client);

/* Returns once the gate's kernel is seen to be running. */
void await_beat(const volatile struct gate *gate);
void gate_open(volatile struct gate *gate);
/* Opens the gate onto an address that faults. */
void gate_fail(volatile struct gate *gate);

int try_submit(struct job job);
/* Returns the job's fence. */
uint32_t submit(struct job job);
/* Submits, waits, and returns the errno of the fence. */
int run(struct job job);
/* Checks that a client can still do work. */
void assert_works(struct client *client);

uint32_t syncobj_create(const struct client *client);
bool fence_is_pending(const struct client *client, uint32_t fence);
void fence_wait(const struct client *client, uint32_t fence);
int fence_export(const struct client *client, uint32_t fence);
uint32_t fence_import(const struct client *client, int sync_file);
/* These two wait, and return the fence's errno. */
int sync_file_error(int sync_file);
int fence_error(const struct client *client, uint32_t fence);

#endif
