/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_RUNTIME_EVENT_H
#define HEDDLE_RUNTIME_EVENT_H

#include "libruntime/commands/model_clock.h"
#include "libruntime/objects/object.h"

/* On CLOCK_MONOTONIC, or else on the modelled clock. */
struct event_times {
    cl_ulong queued;
    cl_ulong submitted;
    cl_ulong started;
    cl_ulong ended;
};

/* A user event, or the start of a struct command. */
struct _cl_event {
    struct object object;
    cl_context context;
    /* NULL for a user event. */
    cl_command_queue queue;
    cl_command_type type;
    bool is_profiled;

    /* The graph's lock guards the rest. */

    cl_int status;
    struct event_times times;
    struct modelled_event model;
    /* The edges to commands that wait for this event. */
    struct list dependents;
    struct list callbacks;
    /* How many application threads wait for it. */
    unsigned attendants;
};

/* Returns a zeroed structure that starts with an event, or NULL. */
void *event_create(cl_context context, cl_command_queue queue, cl_command_type type, size_t size);

/* For a command that only cleans up, on an inherited queue: it is complete without running. */
cl_int event_skip_command(cl_command_queue queue, cl_command_type type, cl_event *event);

static inline bool event_has_finished(const struct _cl_event *event)
{
    return event->status <= CL_COMPLETE;
}

/* Also posts the callbacks that have become due. Hold the graph's lock. */
void event_set_status(cl_event event, cl_int status);

#endif
