/* SPDX-License-Identifier: MIT */
/* GDB's breakpoints. They outlast a launch, and their conditions are tried on each lane. */
#ifndef HEDDLE_DEBUG_BREAKPOINTS_H
#define HEDDLE_DEBUG_BREAKPOINTS_H

#include "tools/debug/card.h"

struct breakpoint;

/* The conditions are as GDB sends them. NULL removes the breakpoint. */
void breakpoint_set(struct breakpoint **list, struct card *card, uint64_t address,
                    const char *conditions);
void breakpoints_clear(struct breakpoint **list);
/* Gives them all to a new launch. */
void breakpoints_install(const struct breakpoint *list, struct card *card);

/* Finds the lane of a stopped warp that a breakpoint is meant for, trying *item first. */
bool breakpoints_choose_item(const struct breakpoint *list, struct card *card, uint32_t *item);

#endif
