/* SPDX-License-Identifier: MIT */
/*
 * The modelled clock: what OpenCL's calls put on the timeline. Each function does nothing unless
 * the cards' clock is modelled. Those that take an event or a queue need the graph's lock, except
 * to read times and to forget.
 */
#ifndef HEDDLE_RUNTIME_MODEL_CLOCK_H
#define HEDDLE_RUNTIME_MODEL_CLOCK_H

#include "libruntime/commands/timeline.h"
#include "libruntime/support/opencl.h"

struct command;
struct request;

struct modelled_event {
    /* The call that enqueued it, and what the card then did. */
    struct timeline_entry *call;
    struct timeline_entry *work;
    uint64_t card_ns;
    uint64_t staging_ns;
    /* The application has learnt that it has finished. */
    bool was_seen;
};

struct modelled_queue {
    /* These end with all of the queue's commands, and with its last barrier. */
    struct timeline_entry *everything;
    struct timeline_entry *barrier;
};

/* These two return false if memory ran out. */
bool model_clock_add_command(struct command *command, const struct request *request);
bool model_clock_add_user_event(cl_event event);
void model_clock_finish(cl_event event, cl_int status);

/* The application has waited for these, so its own time moves on to their end. */
void model_clock_see_event(cl_event event);
void model_clock_see_queue(cl_command_queue queue);

void model_clock_forget_event(cl_event event);
void model_clock_forget_queue(cl_command_queue queue);

enum host_work {
    HOST_COPIES,
    HOST_PINS,
    HOST_READS_VRAM,
    HOST_WRITES_VRAM,
};

/* Work on so many bytes: in a command's host step, or within a call. */
void model_clock_charge(struct command *command, enum host_work work, uint64_t bytes);
void model_clock_spend(cl_context context, enum host_work work, uint64_t bytes);
/* One of the command's packets has run. */
void model_clock_charge_card(struct command *command, uint64_t cost_ns);

/* These two wait for the commands that were enqueued earlier. The event has finished. */
struct event_times model_clock_times(cl_event event);
uint64_t model_clock_now(void);

#endif
