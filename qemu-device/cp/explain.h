/* SPDX-License-Identifier: MIT */
/* What the command processor says when its firmware crashes, or has a complaint of its own. */
#ifndef HEDDLE_CP_EXPLAIN_H
#define HEDDLE_CP_EXPLAIN_H

#include "qemu-device/cp/cp.h"

/* These are for the owner. */
void explain_crash(const struct cp *cp);
/* A write to HEDDLE_CP_COMPLAIN. False if the address is not in SRAM. */
bool pass_on_complaint(struct cp *cp, uint64_t address);

#endif
