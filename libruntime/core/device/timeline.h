/* SPDX-License-Identifier: MIT */
/*
 * The process's modelled time. Entries are laid on it in the order in which they were added, each
 * once its duration is known, so their times do not depend on the order in which the card really
 * finished. Thread-safe. Every function takes NULL for an entry.
 */
#ifndef HEDDLE_CORE_TIMELINE_H
#define HEDDLE_CORE_TIMELINE_H

#include "libruntime/core/base/intervals.h"

#include <stddef.h>

#define TRACK_GAPS 32

/* An engine, which does one thing at a time. Zeroed, it is idle. */
struct track {
    uint64_t free_at;
    /* Its latest idle spells, oldest first, which entries that are added later may still fill. */
    struct interval gaps[TRACK_GAPS];
    unsigned gap_count;
};

struct entry_plan {
    /* It is the application's thread that spends the time, or else this engine, or nothing. */
    bool is_on_host;
    struct track *track;
    /* While another engine is busy too, this one takes longer by some share. */
    const struct track *rival;
    double slowdown;

    /* If it is not known yet, timeline_settle() gives it later. */
    bool has_duration;
    uint64_t duration;
    /* Neither it nor anything that depends on it has a place in the order until it is settled. */
    bool is_held;
};

struct timeline_entry;

/* It starts after those that it depends on. Returns a reference, or NULL if memory ran out. */
struct timeline_entry *timeline_add(const struct entry_plan *plan,
                                    struct timeline_entry *const *dependencies, size_t count);
/* The same for time that the application spends, after at most one other entry. */
struct timeline_entry *timeline_add_host_time(uint64_t duration, struct timeline_entry *awaited);
struct timeline_entry *timeline_hold(struct timeline_entry *entry);
void timeline_drop(struct timeline_entry *entry);

/* From now on it also depends on nothing that is held. */
void timeline_settle(struct timeline_entry *entry, uint64_t duration);

/* Waits until an entry that is not held has been laid. */
struct interval timeline_interval(struct timeline_entry *entry);

#endif
