/* SPDX-License-Identifier: MIT */
/* The slots through which firmware gives commands to the engines. */
#ifndef HEDDLE_CP_SLOTS_H
#define HEDDLE_CP_SLOTS_H

#include "qemu-device/cp/cp.h"

/* A write to one of the HEDDLE_CP_SLOT_* registers. False if it breaks their rules. */
bool slots_write(struct cp *cp, uint64_t offset, uint64_t value);
/* Of the selected slot. */
struct slot_state slots_state(struct cp *cp);

void slots_abort_all(struct cp *cp);
/* Frees every slot and takes its address space away. No engine may have one. */
void slots_reset(struct cp *cp);
/* Notes in its record that a slot's command has ended. */
void slots_close_record(struct cp *cp, struct slot *slot);

#endif
