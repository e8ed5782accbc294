/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_PLAN_H
#define HEDDLE_GUEST_PLAN_H

#include "tools/guest/buffer.h"

void plan_add(struct buffer *plan, const char *key, const char *value);

/* The value of the next `key` after the value `previous` (NULL: from the start), or NULL. */
const char *plan_next(const struct buffer *plan, const char *key, const char *previous);

#endif
