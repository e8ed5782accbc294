/* SPDX-License-Identifier: MIT */
/* A tool's watch over one launch: see uapi/heddle_inspection.h. One thread uses it at a time. */
#ifndef HEDDLE_INSPECTOR_H
#define HEDDLE_INSPECTOR_H

#include "qemu-device/settings.h"
#include "qemu-device/timing/stopwatch.h"

struct inspected {
    const struct slot *slot;
    uint64_t groups;
    /* Only the profiler has one. */
    struct stopwatch *stopwatch;
    const struct settings *settings;
    /* Of the thread that has the launch at the moment. It has entered only during a slice. */
    struct port *port;
};

/* The start of each tool's own structure. */
struct inspector {
    const struct inspector_ops *ops;
    struct inspected launch;
    struct simt_unit *unit;
    uint64_t finished_groups;
};

/* NULL if the tool cannot be had. */
struct inspector *inspector_create(const struct inspected *launch);
/* Takes NULL. */
void inspector_destroy(struct inspector *inspector);
/* The most host memory that it holds, but for the checker's history, which has its own budget. */
uint64_t inspector_memory(const struct heddle_packet_launch *packet);

/* Returns the observer for a unit that has just been started. It takes over from the given one. */
struct simt_observer inspector_begin_group(struct inspector *inspector, struct simt_unit *unit,
                                           struct simt_observer stopwatch);
/* False if the slice may not run yet. */
bool inspector_begin_slice(struct inspector *inspector, struct port *port);
void inspector_end_slice(struct inspector *inspector, struct simt_slice *slice);

/* For the tools. */

struct inspector_ops {
    size_t size;
    /* It is given zeroed memory, and the port has entered. Finish is called even if it fails. */
    bool (*init)(struct inspector *inspector);
    void (*finish)(struct inspector *inspector);
    void (*begin_group)(struct inspector *inspector, struct simt_observer stopwatch);
    bool (*before)(void *inspector, struct simt_warp *warp, const struct simt_op *op,
                   uint32_t mask);
    /* These two are optional. */
    bool (*begin_slice)(struct inspector *inspector);
    void (*end_slice)(struct inspector *inspector, struct simt_slice *slice);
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
