// SPDX-License-Identifier: MIT
#include "qemu-device/inspect/async.h"

#include "uapi/heddle_mmu.h"

#include <string.h>

/* Far from the small numbers that an unset variable tends to hold. */
#define FIRST_EVENT       UINT64_C(0xe7e700000000)
#define DIGEST_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static void report(const struct async_copies *copies, struct suspicion suspicion)
{
    copies->listener.report(copies->listener.opaque, suspicion);
}

void async_begin_group(struct async_copies *copies, struct async_listener listener)
{
    if (copies->count) {
        memset(copies->made, 0, sizeof(copies->made));
        memset(copies->is_copying, 0, sizeof(copies->is_copying));
    }
    copies->listener = listener;
    copies->count = 0;
    copies->last_event = FIRST_EVENT;
    copies->has_lost_track = false;
}

/* False if two work-items disagree on their next call. Waits are barriers, and reported as such. */
static bool compare(const struct async_copies *copies, const struct async_call *own,
                    const struct async_call *first)
{
    if (own->deed.pc != first->deed.pc) {
        const struct async_call *copy = first->is_wait ? own : first;

        if (!copy->is_wait)
            report(copies, (struct suspicion){HEDDLE_FINDING_COPY_MISSED, &copy->deed,
                                              .other = copy == own ? &first->deed : &own->deed});
        return false;
    }
    for (unsigned i = 0; i < HEDDLE_COPY_OPERAND_COUNT; i++) {
        if (own->operands[i] != first->operands[i]) {
            report(copies, (struct suspicion){HEDDLE_FINDING_COPIES_DIFFER, &own->deed,
                                              .other = &first->deed, .offset = i});
            return false;
        }
    }
    return true;
}

/* Returns the work-group's record of a work-item's next call, or NULL if there is none to trust. */
static struct async_call *join(struct async_copies *copies, const struct async_call *own)
{
    uint16_t *made = &copies->made[own->deed.item];

    if (copies->has_lost_track || *made == ASYNC_MAX_CALLS ||
        (*made < copies->count && !compare(copies, own, &copies->calls[*made]))) {
        copies->has_lost_track = true;
        return NULL;
    }
    if (*made == copies->count)
        copies->calls[copies->count++] = *own;
    copies->calls[*made].callers++;
    return &copies->calls[(*made)++];
}

uint64_t async_copy(struct async_copies *copies, const struct race_access *deed,
                    const uint64_t operands[HEDDLE_COPY_OPERAND_COUNT])
{
    struct async_call own = {*deed, .event = operands[HEDDLE_COPY_EVENT]};

    memcpy(own.operands, operands, sizeof(own.operands));
    struct async_call *call = join(copies, &own);
    if (!call)
        return own.event;
    if (!call->event)
        call->event = ++copies->last_event;
    copies->is_copying[deed->item] = true;
    return call->event;
}

/* Every work-item has made every call. */
static void complete(struct async_copies *copies, unsigned items)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < copies->count; i++) {
        if (!copies->calls[i].is_wait && !copies->calls[i].is_awaited)
            copies->calls[kept++] = copies->calls[i];
    }
    copies->count = kept;
    for (unsigned item = 0; item < SIMT_MAX_GROUP_SIZE; item++)
        copies->made[item] = item < items ? kept : 0;
}

void async_wait(struct async_copies *copies, const struct race_access *deed, const uint64_t *events,
                unsigned count, unsigned items)
{
    struct async_call own = {*deed, .is_wait = true};
    uint64_t *digest = &own.operands[HEDDLE_COPY_EVENT];

    for (unsigned i = 0; i < count; i++)
        *digest = *digest * DIGEST_MULTIPLIER + events[i];
    const struct async_call *call = join(copies, &own);
    if (!call || call->callers < items)
        return;
    for (struct async_call *copy = copies->calls; copy < call; copy++) {
        for (unsigned i = 0; i < count; i++)
            copy->is_awaited |= copy->event == events[i];
    }
    complete(copies, items);
}

void async_report_missed(struct async_copies *copies, unsigned items)
{
    for (unsigned i = 0; i < copies->count && !copies->has_lost_track; i++) {
        const struct async_call *call = &copies->calls[i];
        struct race_access absent = call->deed;

        if (call->callers >= items)
            continue;
        for (absent.item = 0; absent.item + 1 < items && copies->made[absent.item] > i;)
            absent.item++;
        if (!call->is_wait)
            report(copies,
                   (struct suspicion){HEDDLE_FINDING_COPY_MISSED, &call->deed, .other = &absent});
        copies->has_lost_track = true;
    }
}

void async_end_group(struct async_copies *copies, unsigned items)
{
    async_report_missed(copies, items);
    for (unsigned i = 0; i < copies->count && !copies->has_lost_track; i++)
        report(copies,
               (struct suspicion){HEDDLE_FINDING_COPY_NOT_AWAITED, .deed = &copies->calls[i].deed});
}

/* Whether some bytes meet any element on one side of a copy. */
static bool meets(const struct async_call *copy, enum heddle_copy_operand side, uint64_t address,
                  uint64_t size)
{
    uint64_t start = copy->operands[side], width = copy->operands[HEDDLE_COPY_ELEMENT_SIZE];
    uint64_t step = width * (start >= HEDDLE_VA_LOCAL ? 1 : copy->operands[HEDDLE_COPY_STRIDE]);

    if (!size || address + size <= start)
        return false;
    /* The first element that ends after the address. */
    uint64_t index = 0;
    if (address >= start + width) {
        if (!step)
            return false;
        index = (address - start - width) / step + 1;
    }
    return index < copy->operands[HEDDLE_COPY_ELEMENTS] && index * step < address + size - start;
}

const struct race_access *async_find_user(const struct async_copies *copies,
                                          const struct race_access *deed, uint64_t address)
{
    uint64_t size = HEDDLE_CHECK_SIZE(deed->access);
    unsigned made = copies->has_lost_track ? 0 : copies->made[deed->item];

    for (unsigned i = 0; i + copies->is_copying[deed->item] < made; i++) {
        const struct async_call *call = &copies->calls[i];

        if (!call->is_wait && (meets(call, HEDDLE_COPY_DESTINATION, address, size) ||
                               ((deed->access & HEDDLE_CHECK_WRITES) &&
                                meets(call, HEDDLE_COPY_SOURCE, address, size))))
            return &call->deed;
    }
    return NULL;
}
