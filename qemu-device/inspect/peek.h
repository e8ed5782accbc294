/* SPDX-License-Identifier: MIT */
/* The registers and memory of a work-group that has stopped, as the debug port shows them. */
#ifndef HEDDLE_INSPECT_PEEK_H
#define HEDDLE_INSPECT_PEEK_H

#include "qemu-device/mmu/port.h"
#include "qemu-device/simt/memory.h"
#include "qemu-device/simt/unit.h"
#include "uapi/heddle_debug.h"

/* Some lanes of a warp, and the operation that they were last about to run. */
struct lanes_at {
    const struct simt_warp *warp;
    const struct simt_op *op;
    uint32_t mask;
};

/* The lanes that stopped the work-group are given, as those that faulted are on no path. */
void peek_warp(const struct simt_unit *unit, uint32_t item, struct lanes_at stopped,
               struct heddle_debug_warp *state);
void poke_register(struct simt_unit *unit, uint32_t item, uint64_t number, uint64_t value);

/* Reads or writes as a work-item would, and cuts the size to what it could. The port has entered.
 */
void peek_memory(struct simt_unit *unit, struct port *port, struct heddle_debug_request *request);
/* Likewise for a lane of a running warp, and only to read. False unless it could read all. */
bool peek_bytes(struct simt_asker asker, uint64_t address, uint8_t *bytes, size_t size);

#endif
