/* SPDX-License-Identifier: MIT */
/* How many work-groups a compute unit holds at once. */
#ifndef HEDDLE_TIMING_OCCUPANCY_H
#define HEDDLE_TIMING_OCCUPANCY_H

#include "qemu-device/timing/trace.h"
#include "uapi/heddle_preset.h"

/* The registers that a GPU's compiler would give a work-item, and what would not fit in them. */
struct register_use {
    unsigned registers;
    bool is_in_memory[TRACE_VALUES];
};

void occupancy_count_registers(const struct heddle_preset *preset, const struct trace *trace,
                               struct register_use *use);

/* At least one. Zero registers, or no local memory, set no limit. */
unsigned occupancy_groups(const struct heddle_preset *preset, unsigned warps, unsigned registers,
                          uint32_t local_size);

#endif
