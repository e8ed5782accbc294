/* SPDX-License-Identifier: MIT */
/* A work-item's registers as GDB numbers them: RISC-V's, then its ids and its warp's masks. */
#ifndef HEDDLE_DEBUG_REGISTERS_H
#define HEDDLE_DEBUG_REGISTERS_H

#include "tools/debug/card.h"

#include <stdio.h>

extern const unsigned register_count;

bool register_read(struct card *card, uint32_t item, unsigned number, uint64_t *value);
/* False for the pc and those after RISC-V's. */
bool register_write(struct card *card, uint32_t item, unsigned number, uint64_t value);

/* GDB's target description. */
void registers_describe(FILE *xml);

#endif
