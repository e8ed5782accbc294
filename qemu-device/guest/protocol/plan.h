/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_PLAN_H
#define HEDDLE_GUEST_PLAN_H

#include "qemu-device/guest/protocol/buffer.h"

#include <stdbool.h>

void plan_add(struct buffer *plan, const char *key, const char *value);

/* The value of the next `key` after the value `previous` (NULL: from the start), or NULL. */
const char *plan_next(const struct buffer *plan, const char *key, const char *previous);

/* Check a plan from a file with this before reading it. */
bool plan_is_whole(const struct buffer *plan);

#endif
