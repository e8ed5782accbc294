/* SPDX-License-Identifier: MIT */
/*
 * A tool's watch over one launch: see uapi/heddle_inspection.h. One thread uses it at a time.
 *
 * Work-groups run one after another, which keeps a tool's results the same from run to run. But
 * those that are all resident may wait for one another, so once one of them has run for long, they
 * take turns. A tool therefore has some state for each compute unit.
 */
#ifndef HEDDLE_INSPECTOR_H
#define HEDDLE_INSPECTOR_H

#include "qemu-device/settings.h"
#include "qemu-device/timing/stopwatch.h"

/* The most that a tool holds for each further compute unit. */
#define INSPECTOR_UNIT_MEMORY (UINT64_C(400) << 10)

struct inspected {
    const struct slot *slot;
    uint64_t groups;
    /* Only the profiler has one. */
    struct stopwatch *stopwatch;
    const struct settings *settings;
    /* Of the thread that has the launch at the moment. It has entered only during a slice. */
    struct port *port;
};

/* A compute unit, and the work-group that it has or last had. */
struct resident {
    struct simt_unit *unit;
    uint64_t group;
    /* The tool's own. It starts zeroed, and passes from one work-group to the next. */
    void *state;
};

/* The start of each tool's own structure. */
struct inspector {
    const struct inspector_ops *ops;
    struct inspected launch;
    struct resident current;
    struct resident residents[HEDDLE_MAX_COMPUTE_UNITS];
    uint64_t finished_groups;
    /* How many the current work-group has had, until it counts as long. */
    unsigned slices;
};

/* NULL if the tool cannot be had. */
struct inspector *inspector_create(const struct inspected *launch);
/* Takes NULL. */
void inspector_destroy(struct inspector *inspector);
/* The most host memory that it holds, but for the checker's history, which has its own budget. */
uint64_t inspector_memory(const struct heddle_packet_launch *packet);

/*
 * Returns the observer for a unit that has just been given a work-group, or an empty one if memory
 * ran out. It takes over from the given one.
 */
struct simt_observer inspector_begin_group(struct inspector *inspector, struct simt_unit *unit,
                                           uint64_t group, struct simt_observer stopwatch);
/* False if the slice may not run yet. */
bool inspector_begin_slice(struct inspector *inspector, struct simt_unit *unit, struct port *port);
void inspector_end_slice(struct inspector *inspector, struct simt_slice *slice);
/* Whether the next slice may go to another work-group, though this one has not ended. */
bool inspector_may_switch(const struct inspector *inspector);

/* For the tools. */

struct inspector_ops {
    size_t size;
    size_t state_size;
    /* It is given zeroed memory, and the port has entered. Finish is called even if it fails. */
    bool (*init)(struct inspector *inspector);
    void (*finish)(struct inspector *inspector);
    void (*begin_group)(struct inspector *inspector, struct simt_observer stopwatch);
    bool (*before)(void *inspector, struct simt_warp *warp, const struct simt_op *op,
                   uint32_t mask);
    /* The rest are optional. */
    bool (*begin_slice)(struct inspector *inspector);
    void (*end_slice)(struct inspector *inspector, struct simt_slice *slice);
    /* Another work-group, which had begun earlier, has become the current one. */
    void (*resume_group)(struct inspector *inspector);
    /* Whether the current one must run next. */
    bool (*holds_group)(const struct inspector *inspector);
};

extern const struct inspector_ops profiler_ops, checker_ops, debugger_ops;

static inline const struct heddle_packet_launch *inspected_packet(const struct inspector *inspector)
{
    return &inspector->launch.slot->packet.launch;
}

/* Writes at an offset into the launch's struct heddle_inspection. The port must have entered. */
void inspector_write(struct inspector *inspector, uint64_t offset, const void *data, size_t size);
/* Writes the row after so many others, and counts it. False if it has no room, which is noted. */
bool inspector_add_row(struct inspector *inspector, uint32_t index, const void *row, size_t size);
void inspector_note_incomplete(struct inspector *inspector);

#endif
