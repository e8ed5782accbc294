// SPDX-License-Identifier: MIT
/*
 * Recoverable faults, and the mirror of the process that they build.
 *
 * The card's threads use a mirrored page through its own pointer, so an entry that outlives its
 * page would crash the process. No MMU notifier says when a page goes. But a job may rely only on
 * memory that the process has when it submits the job, so the mirror is refreshed at each submit.
 */
#include "libruntime/hosted/hosted.h"

static bool can_mirror(struct driver_file *file, uint64_t address, uint64_t size, bool writable)
{
    return heddle_pt_range_valid(address, size) && !space_find(file, address, size) &&
           pages_are_usable(address, size, writable);
}

/* Faults are slow, so a mapping takes in all the neighbours that it can, within its 2 MiB. */
static void widen(struct driver_file *file, struct mapping *mapping)
{
    uint64_t start = mapping->address, end = start + mapping->size;
    uint64_t first = start & ~(HEDDLE_LARGE_PAGE_SIZE - 1), last = first + HEDDLE_LARGE_PAGE_SIZE;
    bool writable = mapping->rights;

    for (uint64_t step = HEDDLE_LARGE_PAGE_SIZE / 2; step >= HEDDLE_PAGE_SIZE; step /= 2) {
        if (step <= start - first && can_mirror(file, start - step, step, writable))
            start -= step;
        if (step <= last - end && can_mirror(file, end, step, writable))
            end += step;
    }
    mapping->address = start;
    mapping->size = end - start;
}

bool fault_repair(struct queue *queue, const struct heddle_ring_fault *fault, struct job_id user)
{
    struct driver_file *file = queue->file;
    bool writes = fault->status == HEDDLE_STATUS_WRITE_FAULT;
    struct mapping wanted = {.address = fault->address & ~(HEDDLE_PAGE_SIZE - 1),
                             .size = HEDDLE_PAGE_SIZE,
                             .rights = writes ? DRM_HEDDLE_BIND_WRITE : 0};

    if (!heddle_pt_range_valid(wanted.address, wanted.size))
        return false;
    struct mapping *found = space_find(file, wanted.address, wanted.size);
    bool has_rights = found && (found->rights & wanted.rights) == wanted.rights;
    if (found && found->buffer)
        return has_rights &&
               (found->buffer->kind != BUFFER_MANAGED || residency_fault(found->buffer, user) == 0);
    /* Another queue's fault may have been repaired since. */
    if (has_rights)
        return true;
    if (!queue->mirrors_process || wanted.address >= HEDDLE_VA_SHARED_END ||
        !pages_are_usable(wanted.address, wanted.size, writes))
        return false;

    if (found) {
        space_remove(file, found);
        heddle_pt_flush(&file->pt);
    }
    widen(file, &wanted);
    return space_add(file, wanted) == 0;
}

void mirror_refresh(struct driver_file *file)
{
    if (LIST_EMPTY(&file->mirror))
        return;
    /* Checking costs as much as mirroring again, but a running job might never get on. */
    bool keeps_good_pages = jobs_are_running(file);

    for (struct mapping *mapping = LIST_FIRST(&file->mirror), *next; mapping; mapping = next) {
        next = LIST_NEXT(mapping, link);
        if (!keeps_good_pages ||
            !pages_are_usable(mapping->address, mapping->size, mapping->rights))
            space_remove(file, mapping);
    }
    heddle_pt_flush(&file->pt);
}
