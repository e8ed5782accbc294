/* SPDX-License-Identifier: MIT */
/* The driver's queues, and the jobs on them. Hold the graph's lock, except to stop and finish. */
#ifndef HEDDLE_RUNTIME_CHANNEL_H
#define HEDDLE_RUNTIME_CHANNEL_H

#include "libruntime/support/list.h"
#include "libruntime/support/opencl.h"

/* A command with more open dependencies than this is held until some have finished. */
#define MAX_FENCES 64

struct client;
struct command;

enum engine {
    ENGINE_NONE, /* a marker, which reaches the card only to join fences */
    ENGINE_COMPUTE,
    ENGINE_COPY_IN,
    ENGINE_COPY_OUT,
};

/* One context's channels on one card. */
struct channel_set {
    cl_context context;
    struct client *client;
    struct list channels;
    unsigned channel_count;
    /* Jobs that are not in use, kept for their syncobjs. */
    struct list spare_jobs;
    /* How many commands the channels have, and those that wait for room, by their agenda links. */
    size_t load;
    struct list backlog;
    bool is_stopping;
};

void channel_set_init(struct channel_set *set, cl_context context, struct client *client);
/* Ends the watchers. No job may be left. */
void channel_set_stop(struct channel_set *set);
void channel_set_finish(struct channel_set *set);

/* Tells the graph of the commands whose records show that they have ended. Makes no ioctl. */
void channel_set_reap(struct channel_set *set);
/* Submits every batch. */
void channel_set_flush(struct channel_set *set);

bool channel_set_is_full(const struct channel_set *set);

/* Adds a command to a batch, if that ends with a dependency of it and holds all the others. */
bool channel_join(struct command *command, struct command *const *awaited, unsigned count);
/* Submits the batch that a command is in. Returns whether it has a fence to itself. */
bool channel_fence(struct command *command);
/* Starts a batch with a command whose dependencies have fences, or else ends it in trouble. */
void channel_begin(struct command *command, struct command *const *awaited, unsigned count);

/* The command has become urgent. */
void channel_hurry(struct command *command);
/* Sleeps, with the lock released, until a submitted command may have ended. */
void channel_wait(struct command *command);
/* A command that has ended, or never began, needs its job no more. */
void channel_leave(struct command *command);

#endif
