// SPDX-License-Identifier: MIT
#include "qemu-device/inspect/findings.h"

#include <string.h>

#define PC_BITS 24

static struct heddle_deed describe(const struct heddle_packet_launch *launch,
                                   const struct race_access *access)
{
    struct heddle_deed deed = {.pc = access->pc, .access = access->access};
    uint64_t group = access->group, item = access->item;

    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t whole = launch->group_size[axis];
        uint64_t groups = 1 + (launch->global_size[axis] - 1) / whole;
        uint64_t start = group % groups * whole;
        uint64_t size = min_u64(whole, launch->global_size[axis] - start);

        deed.global_id[axis] = launch->global_offset[axis] + start + item % size;
        group /= groups;
        item /= size;
    }
    return deed;
}

static unsigned place_of(const struct findings *findings, uint64_t key)
{
    unsigned low = 0, high = findings->count;

    while (low < high) {
        unsigned middle = (low + high) / 2;

        if (findings->keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void findings_add(struct findings *findings, struct inspector *inspector,
                  struct suspicion suspicion)
{
    const struct heddle_packet_launch *launch = inspected_packet(inspector);
    uint64_t key = ((uint64_t)suspicion.kind << PC_BITS | suspicion.deed->pc) << PC_BITS |
                   (suspicion.other ? suspicion.other->pc : 0);
    unsigned place = place_of(findings, key);

    if (place < findings->count && findings->keys[place] == key)
        return;
    if (findings->count == MAX_FINDINGS) {
        inspector_note_incomplete(inspector);
        return;
    }
    struct heddle_finding finding = {
        .kind = suspicion.kind,
        .object = suspicion.object ? suspicion.object->description : HEDDLE_OBJECT_NONE,
        .object_size = suspicion.length ?: (suspicion.object ? suspicion.object->extent.size : 0),
        .offset = (int64_t)suspicion.offset,
        .deed = describe(launch, suspicion.deed),
        .other = suspicion.other ? describe(launch, suspicion.other) : (struct heddle_deed){0},
    };
    inspector_add_row(inspector, findings->count, &finding, sizeof(finding));
    memmove(&findings->keys[place + 1], &findings->keys[place],
            (findings->count++ - place) * sizeof(key));
    findings->keys[place] = key;
}
