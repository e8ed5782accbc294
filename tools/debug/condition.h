/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_DEBUG_CONDITION_H
#define HEDDLE_DEBUG_CONDITION_H

#include "tools/debug/card.h"

/* Runs one of GDB's agent expressions for a work-item. One that fails holds, so GDB sees why. */
bool condition_holds(struct card *card, uint32_t item, const uint8_t *code, size_t size);

#endif
