// SPDX-License-Identifier: MIT
/*
 * An entry is held, then in the order, then laid. Only the head of the order is ever laid, and only
 * once its duration is known. It starts when its dependencies have ended and its engine has room,
 * which may be in a gap that earlier entries left.
 */
#include "libruntime/core/device/timeline.h"

#include "libruntime/core/base/list.h"
#include "libruntime/core/base/numbers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct dependency {
    /* In the dependents of `before`, until that is laid. */
    struct list link;
    struct timeline_entry *before;
    struct timeline_entry *after;
};

enum entry_state {
    ENTRY_HELD,
    ENTRY_IN_ORDER,
    ENTRY_LAID,
};

struct timeline_entry {
    struct list link;
    /* The timeline has one until the entry is laid. */
    atomic_uint references;
    enum entry_state state;
    struct entry_plan plan;
    /* Held entries that it depends on, and itself if its plan holds it. */
    size_t obstacles;
    /* Until it is laid, the start is the earliest that its dependencies allow. */
    struct interval time;
    struct list dependents;
    size_t dependency_count;
    struct dependency dependencies[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static struct list order = {&order, &order};
/* Some programs take a time of zero for a missing one. */
static uint64_t host_time = NS_PER_SECOND;

/* A child would wait for ever for the durations of its parent's commands. */
static void forget_parent(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&progress, NULL);
    list_init(&order);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

/* Tracks. */

static void remove_gap(struct track *track, unsigned index)
{
    track->gap_count--;
    memmove(&track->gaps[index], &track->gaps[index + 1],
            (track->gap_count - index) * sizeof(struct interval));
}

static void add_gap(struct track *track, struct interval gap)
{
    if (gap.start >= gap.end)
        return;
    if (track->gap_count == TRACK_GAPS)
        remove_gap(track, 0);

    unsigned index = track->gap_count++;
    for (; index && track->gaps[index - 1].start > gap.start; index--)
        track->gaps[index] = track->gaps[index - 1];
    track->gaps[index] = gap;
}

/* Takes the first idle spell that has room from a time on, which may be the endless last one. */
static struct interval take_room(struct track *track, uint64_t earliest, uint64_t duration)
{
    for (unsigned i = 0; i < track->gap_count; i++) {
        struct interval gap = track->gaps[i];

        if (larger(gap.start, earliest) + duration <= gap.end) {
            remove_gap(track, i);
            return gap;
        }
    }
    return (struct interval){track->free_at, UINT64_MAX};
}

static uint64_t overlap(struct interval a, struct interval b)
{
    uint64_t start = larger(a.start, b.start), end = smaller(a.end, b.end);

    return end > start ? end - start : 0;
}

static uint64_t busy_time(const struct track *track, struct interval during)
{
    uint64_t busy = overlap(during, (struct interval){0, track->free_at});

    for (unsigned i = 0; i < track->gap_count; i++)
        busy -= overlap(during, track->gaps[i]);
    return busy;
}

static struct interval book(const struct entry_plan *plan, uint64_t earliest)
{
    uint64_t longest = plan->duration + (uint64_t)(plan->duration * plan->slowdown);
    struct interval room = take_room(plan->track, earliest, longest), time;

    time.start = larger(room.start, earliest);
    time.end = time.start + plan->duration;
    if (plan->rival)
        time.end += (uint64_t)(busy_time(plan->rival, time) * plan->slowdown);

    add_gap(plan->track, (struct interval){room.start, time.start});
    if (room.end == UINT64_MAX)
        plan->track->free_at = time.end;
    else
        add_gap(plan->track, (struct interval){time.end, room.end});
    return time;
}

/* Entries. */

static struct timeline_entry *entry_at(struct list *link)
{
    return CONTAINER_OF(link, struct timeline_entry, link);
}

static struct timeline_entry *dependent_at(struct list *link)
{
    return CONTAINER_OF(link, struct dependency, link)->after;
}

struct timeline_entry *timeline_hold(struct timeline_entry *entry)
{
    if (entry)
        entry->references++;
    return entry;
}

void timeline_drop(struct timeline_entry *entry)
{
    if (entry && --entry->references == 0)
        free(entry);
}

static void lay(struct timeline_entry *entry)
{
    const struct entry_plan *plan = &entry->plan;
    uint64_t start = plan->is_on_host ? larger(entry->time.start, host_time) : entry->time.start;

    entry->time = plan->track && plan->duration ? book(plan, start)
                                                : (struct interval){start, start + plan->duration};
    if (plan->is_on_host)
        host_time = entry->time.end;
    entry->state = ENTRY_LAID;
    for (struct list *link; (link = list_pop(&entry->dependents));)
        dependent_at(link)->time.start = larger(dependent_at(link)->time.start, entry->time.end);
    timeline_drop(entry);
}

static void lay_what_is_known(void)
{
    while (!list_is_empty(&order) && entry_at(order.next)->plan.has_duration)
        lay(entry_at(list_pop(&order)));
    pthread_cond_broadcast(&progress);
}

/* Puts an entry in the order, and after it all that it alone was holding. */
static void admit(struct timeline_entry *entry)
{
    list_append(&order, &entry->link);
    for (struct list *admitted = &entry->link; admitted != &order; admitted = admitted->next) {
        struct list *dependents = &entry_at(admitted)->dependents;

        entry_at(admitted)->state = ENTRY_IN_ORDER;
        for (struct list *link = dependents->next; link != dependents; link = link->next) {
            if (--dependent_at(link)->obstacles == 0)
                list_append(&order, &dependent_at(link)->link);
        }
    }
}

static void depend(struct timeline_entry *entry, struct timeline_entry *before)
{
    if (before->state == ENTRY_LAID) {
        entry->time.start = larger(entry->time.start, before->time.end);
        return;
    }
    struct dependency *dependency = &entry->dependencies[entry->dependency_count++];
    *dependency = (struct dependency){.before = before, .after = entry};
    list_append(&before->dependents, &dependency->link);
    entry->obstacles += before->state == ENTRY_HELD;
}

struct timeline_entry *timeline_add(const struct entry_plan *plan,
                                    struct timeline_entry *const *dependencies, size_t count)
{
    struct timeline_entry *entry = calloc(1, sizeof(*entry) + count * sizeof(struct dependency));

    if (!entry)
        return NULL;
    entry->references = 2;
    entry->plan = *plan;
    entry->obstacles = plan->is_held;
    list_init(&entry->dependents);

    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++) {
        if (dependencies[i])
            depend(entry, dependencies[i]);
    }
    if (!entry->obstacles)
        admit(entry);
    lay_what_is_known();
    pthread_mutex_unlock(&lock);
    return entry;
}

struct timeline_entry *timeline_add_host_time(uint64_t duration, struct timeline_entry *awaited)
{
    struct entry_plan plan = {.is_on_host = true, .has_duration = true, .duration = duration};

    return timeline_add(&plan, &awaited, 1);
}

void timeline_settle(struct timeline_entry *entry, uint64_t duration)
{
    if (!entry)
        return;
    pthread_mutex_lock(&lock);
    entry->plan.has_duration = true;
    entry->plan.duration = duration;
    if (entry->state == ENTRY_HELD) {
        for (size_t i = 0; i < entry->dependency_count; i++) {
            struct dependency *dependency = &entry->dependencies[i];

            if (!list_is_empty(&dependency->link) && dependency->before->state == ENTRY_HELD)
                list_remove(&dependency->link);
        }
        admit(entry);
    }
    lay_what_is_known();
    pthread_mutex_unlock(&lock);
}

struct interval timeline_interval(struct timeline_entry *entry)
{
    if (!entry)
        return (struct interval){0};
    pthread_mutex_lock(&lock);
    while (entry->state != ENTRY_LAID)
        pthread_cond_wait(&progress, &lock);
    pthread_mutex_unlock(&lock);
    return entry->time;
}
