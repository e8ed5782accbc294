/* SPDX-License-Identifier: MIT */
/*
 * A set of intervals that do not overlap: the C library's balanced tree, with any two that do
 * overlap counted as equal. Each lies inside a structure of the caller's, who also does the
 * locking.
 */
#ifndef HEDDLE_CORE_INTERVALS_H
#define HEDDLE_CORE_INTERVALS_H

#include <search.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It stops short of its end. */
struct interval {
    uint64_t start;
    uint64_t end;
};

/* Zeroed, it is empty. */
struct intervals {
    void *tree;
};

static inline int intervals_compare(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;

    return (a->start >= b->end) - (b->start >= a->end);
}

/* Any member that overlaps so many units from a start on, or NULL. */
static inline struct interval *intervals_find(const struct intervals *set, uint64_t start,
                                              uint64_t size)
{
    struct interval **node =
        tfind(&(struct interval){start, start + size}, &set->tree, intervals_compare);

    return node ? *node : NULL;
}

/* False if it overlaps a member, or memory has run out. */
static inline bool intervals_add(struct intervals *set, struct interval *interval)
{
    struct interval **node = tsearch(interval, &set->tree, intervals_compare);

    return node && *node == interval;
}

static inline void intervals_remove(struct intervals *set, const struct interval *interval)
{
    tdelete(interval, &set->tree, intervals_compare);
}

#endif
