// SPDX-License-Identifier: MIT
/*
 * The checker takes a pointer for stray if it leads to none of a launch's extents. A kernel may
 * follow pointers into all of the process, so each of its mappings becomes an extent too. Those of
 * clSVMAlloc() do not: a kernel still has to be told of them.
 */
#include "libruntime/core/memory/pages.h"
#include "libruntime/tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Beyond what the card takes, which then says that the check was partial. */
#define MAX_MAPPINGS 2048

static void add_mappings(FILE *maps, struct heddle_extent *extents, __u32 *count)
{
    const __u32 first = *count;
    size_t capacity = 0;
    char *line = NULL, *rest;

    while (*count < first + MAX_MAPPINGS && getline(&line, &capacity, maps) > 0) {
        struct interval range = {.start = strtoull(line, &rest, 16)};

        range.end = strtoull(rest + 1, &rest, 16);
        if (rest[1] != 'r' || range.end > HEDDLE_VA_SHARED_END || shared_pages_overlap(range))
            continue;
        uint16_t flags = rest[2] == 'w' ? 0 : HEDDLE_EXTENT_READ_ONLY;
        struct heddle_extent *last = *count > first ? &extents[*count - 1] : NULL;
        if (last && last->address + last->size == range.start && last->flags == flags) {
            last->size += range.end - range.start;
            continue;
        }
        extents[*count] = (struct heddle_extent){range.start, range.end - range.start,
                                                 SYSTEM_ARGUMENT + *count, .flags = flags};
        ++*count;
    }
    free(line);
}

int system_memory_describe(struct launch *launch)
{
    struct heddle_packet_launch *packet = (struct heddle_packet_launch *)launch->command.packet;
    struct note *note = launch->command.observer_note;

    if (!launch->may_follow_any_pointer || note->extents)
        return 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return 0;
    note->extents =
        block_allocate_mapped(&note->extents_block, launch->command.client, PLACE_COMMANDS,
                              (packet->extent_count + MAX_MAPPINGS) * sizeof(*note->extents));
    if (note->extents) {
        memcpy(note->extents, launch->extents, packet->extent_count * sizeof(*note->extents));
        add_mappings(maps, note->extents, &packet->extent_count);
        packet->extents = note->extents_block.address;
    }
    fclose(maps);
    return note->extents ? 0 : -ENOMEM;
}

uint64_t system_memory_start(const struct launch *launch, uint32_t argument)
{
    const struct heddle_packet_launch *packet =
        (const struct heddle_packet_launch *)launch->command.packet;
    const struct note *note = launch->command.observer_note;

    return note->extents && argument - SYSTEM_ARGUMENT < packet->extent_count
               ? note->extents[argument - SYSTEM_ARGUMENT].address
               : 0;
}
