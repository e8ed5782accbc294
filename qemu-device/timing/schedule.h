/* SPDX-License-Identifier: MIT */
/* Plays the traces of some work-groups on one compute unit. */
#ifndef HEDDLE_TIMING_SCHEDULE_H
#define HEDDLE_TIMING_SCHEDULE_H

#include "qemu-device/timing/blame.h"

struct workload {
    /* The first work-group's traces, and how far on those of each next one are. */
    const struct trace *traces;
    unsigned group_pitch;
    unsigned groups;
    unsigned group_warps;
    unsigned resident_groups;
    /* Where to note what each instruction costs, or NULL. */
    struct blame *blame;
};

/* In cycles. */
struct schedule_result {
    double total;
    /* What each further work-group would add. */
    double per_group;
};

/* False if memory ran out. */
bool schedule_run(const struct workload *workload, struct pipeline *pipeline,
                  struct schedule_result *result);

#endif
