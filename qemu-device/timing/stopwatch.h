/* SPDX-License-Identifier: MIT */
/*
 * The modelled time of a launch. A sample of its work-groups runs first, one at a time and in index
 * order, under a recorder. Their traces are played on a model of one compute unit, and stand for
 * the other work-groups, which then run as usual. One thread uses a stopwatch at a time.
 */
#ifndef HEDDLE_TIMING_STOPWATCH_H
#define HEDDLE_TIMING_STOPWATCH_H

#include "qemu-device/engine/engine.h"
#include "qemu-device/timing/blame.h"
#include "qemu-device/timing/recorder.h"

/* The most host memory that a stopwatch holds, for all but the largest caches. */
#define STOPWATCH_MEMORY (UINT64_C(56) << 20)

struct stopwatch;

/* For a launch that may take so many compute units. NULL if memory ran out. */
struct stopwatch *stopwatch_create(const struct slot *slot, struct port *port,
                                   const struct simt_kernel *kernel, uint64_t groups,
                                   unsigned units);
/* Takes NULL. */
void stopwatch_destroy(struct stopwatch *stopwatch);

/* Whether the launch must still run nothing but the sample. */
bool stopwatch_is_sampling(const struct stopwatch *stopwatch);
uint64_t stopwatch_next_group(const struct stopwatch *stopwatch);
/* Returns the observer for that work-group. */
struct simt_observer stopwatch_begin_group(struct stopwatch *stopwatch);

/* These go around each slice of a sampled work-group. False if memory ran out. */
void stopwatch_begin_slice(struct stopwatch *stopwatch, struct port *port);
bool stopwatch_end_slice(struct stopwatch *stopwatch, bool group_has_ended);

/* Once sampling is over: the first group from this one on that was not sampled... */
uint64_t stopwatch_skip_sample(const struct stopwatch *stopwatch, uint64_t group);
/* ...and how many such groups follow one another there. */
uint64_t stopwatch_groups_before_sample(const struct stopwatch *stopwatch, uint64_t group);

/* Once the last sampled work-group has ended. */
uint64_t stopwatch_cost_ns(const struct stopwatch *stopwatch);

/* For the profiler. It starts listening before the first work-group. */
void stopwatch_listen(struct stopwatch *stopwatch, struct access_listener listener,
                      struct blame *blame);
/* An observer for a work-group outside the sample, which only tells the listener. */
struct simt_observer stopwatch_begin_other_group(struct stopwatch *stopwatch);
/* For a caller whose work-groups take turns, to save and restore. */
struct recorded_group *stopwatch_current_group(struct stopwatch *stopwatch);

/* What the sample showed. */
struct estimate {
    double work_ns;
    unsigned registers;
    unsigned sampled_groups;
    uint64_t groups_of_busiest_unit;
    /* The steps that were played, as a share of the whole launch's. */
    double played_share;
};

struct estimate stopwatch_estimate(const struct stopwatch *stopwatch);

#endif
