// SPDX-License-Identifier: MIT
#include "qemu-device/inspect/inspector.h"

#include "qemu-device/isa/decode.h"

#include <stdlib.h>

#define FIXED_MEMORY (UINT64_C(1) << 20)

/* Each is about a millisecond. */
#define LONG_GROUP_SLICES 250

static const struct inspector_ops *const tools[HEDDLE_TOOL_COUNT] = {
    [HEDDLE_TOOL_PROFILER] = &profiler_ops,
    [HEDDLE_TOOL_CHECKER] = &checker_ops,
    [HEDDLE_TOOL_DEBUGGER] = &debugger_ops,
};

uint64_t inspector_memory(const struct heddle_packet_launch *packet)
{
    return FIXED_MEMORY + (sizeof(struct heddle_profile_row) + sizeof(struct blame_account)) *
                              (packet->code_size / ISA_INSTRUCTION_SIZE);
}

struct inspector *inspector_create(const struct inspected *launch)
{
    const struct inspector_ops *ops = tools[launch->slot->packet.launch.tool];
    struct inspector *inspector = calloc(1, ops->size);

    if (!inspector)
        return NULL;
    *inspector = (struct inspector){.ops = ops, .launch = *launch};
    port_enter(launch->port, launch->slot->space);
    bool is_ready = ops->init(inspector);
    port_leave(launch->port);
    if (is_ready)
        return inspector;
    inspector_destroy(inspector);
    return NULL;
}

void inspector_destroy(struct inspector *inspector)
{
    if (!inspector)
        return;
    inspector->ops->finish(inspector);
    for (unsigned i = 0; i < HEDDLE_MAX_COMPUTE_UNITS; i++)
        free(inspector->residents[i].state);
    free(inspector);
}

/* The unit's own, or else an unused one. A launch has no more units than the card. */
static struct resident *resident_of(struct inspector *inspector, const struct simt_unit *unit)
{
    struct resident *resident = inspector->residents;

    while (resident->unit && resident->unit != unit)
        resident++;
    return resident;
}

struct simt_observer inspector_begin_group(struct inspector *inspector, struct simt_unit *unit,
                                           uint64_t group, struct simt_observer stopwatch)
{
    struct resident *resident = resident_of(inspector, unit);

    *resident = (struct resident){unit, group, resident->state};
    if (!resident->state && inspector->ops->state_size) {
        resident->state = calloc(1, inspector->ops->state_size);
        if (!resident->state)
            return (struct simt_observer){0};
    }
    if (inspector->slices < LONG_GROUP_SLICES)
        inspector->slices = 0;
    inspector->current = *resident;
    inspector->ops->begin_group(inspector, stopwatch);
    return (struct simt_observer){inspector, inspector->ops->before};
}

bool inspector_begin_slice(struct inspector *inspector, struct simt_unit *unit, struct port *port)
{
    inspector->launch.port = port;
    if (unit != inspector->current.unit) {
        inspector->current = *resident_of(inspector, unit);
        if (inspector->ops->resume_group)
            inspector->ops->resume_group(inspector);
    }
    return !inspector->ops->begin_slice || inspector->ops->begin_slice(inspector);
}

static bool holds_group(const struct inspector *inspector)
{
    return inspector->ops->holds_group && inspector->ops->holds_group(inspector);
}

void inspector_end_slice(struct inspector *inspector, struct simt_slice *slice)
{
    inspector->finished_groups += slice->groups_finished;
    /* To a tool, a slice goes on through its page faults. */
    if (slice->is_replayable)
        return;
    if (inspector->ops->end_slice)
        inspector->ops->end_slice(inspector, slice);
    if (inspector->slices < LONG_GROUP_SLICES && !holds_group(inspector))
        inspector->slices++;
}

bool inspector_may_switch(const struct inspector *inspector)
{
    return inspector->slices == LONG_GROUP_SLICES && !holds_group(inspector);
}

/* A guest that gives a bad address only goes without its results. */
void inspector_write(struct inspector *inspector, uint64_t offset, const void *data, size_t size)
{
    port_copy(inspector->launch.port, inspected_packet(inspector)->inspection + offset,
              ACCESS_WRITE, (void *)data, size);
}

void inspector_note_incomplete(struct inspector *inspector)
{
    inspector_write(inspector, offsetof(struct heddle_inspection, is_incomplete), &(uint32_t){1},
                    sizeof(uint32_t));
}

bool inspector_add_row(struct inspector *inspector, uint32_t index, const void *row, size_t size)
{
    if (index >= inspected_packet(inspector)->max_rows) {
        inspector_note_incomplete(inspector);
        return false;
    }
    inspector_write(inspector, sizeof(struct heddle_inspection) + index * size, row, size);
    inspector_write(inspector, offsetof(struct heddle_inspection, row_count),
                    &(uint32_t){index + 1}, sizeof(uint32_t));
    return true;
}
