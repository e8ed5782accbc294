/* SPDX-License-Identifier: MIT */
/*
 * The pages of the process at which shared virtual memory lies. A kernel can reach whatever the
 * process can, so they have a guard on each side that neither may touch: an overrun faults.
 */
#ifndef HEDDLE_CORE_PAGES_H
#define HEDDLE_CORE_PAGES_H

#include "libruntime/core/base/intervals.h"

/* Reserves a range, guards included, and returns its zeroed pages. NULL if there is no room. */
char *shared_pages_take(struct interval *reserved, size_t size);
void shared_pages_free(struct interval *reserved);
/* Whether any lie in a range. */
bool shared_pages_overlap(struct interval range);

#endif
