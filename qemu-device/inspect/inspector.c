// SPDX-License-Identifier: MIT
#include "qemu-device/inspect/inspector.h"

#include "qemu-device/isa/decode.h"

#include <stdlib.h>

#define FIXED_MEMORY (UINT64_C(1) << 20)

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
    if (inspector)
        inspector->ops->finish(inspector);
    free(inspector);
}

struct simt_observer inspector_begin_group(struct inspector *inspector, struct simt_unit *unit,
                                           struct simt_observer stopwatch)
{
    inspector->unit = unit;
    inspector->ops->begin_group(inspector, stopwatch);
    return (struct simt_observer){inspector, inspector->ops->before};
}

bool inspector_begin_slice(struct inspector *inspector, struct port *port)
{
    inspector->launch.port = port;
    return !inspector->ops->begin_slice || inspector->ops->begin_slice(inspector);
}

void inspector_end_slice(struct inspector *inspector, struct simt_slice *slice)
{
    inspector->finished_groups += slice->groups_finished;
    if (inspector->ops->end_slice)
        inspector->ops->end_slice(inspector, slice);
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
