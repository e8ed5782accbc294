// SPDX-License-Identifier: MIT
/* The transfers that need no host step. */
#include "libruntime/memory/transfer.h"
#include "libruntime/support/numbers.h"
#include "libruntime/tools/written.h"

#include <string.h>

cl_int enqueue_copy(const struct request *request, struct place to, struct place from,
                    const size_t box[3])
{
    if (places_overlap(to, box, from, box))
        return CL_MEM_COPY_OVERLAP;

    struct command_plan plan = {
        .engine = storage_in_host(to.memory->storage) ? ENGINE_COPY_OUT : ENGINE_COPY_IN,
        .opcode = HEDDLE_PACKET_COPY,
        .packet_size = sizeof(struct heddle_packet_copy),
        .max_uses = 2,
    };
    struct command *command = command_create(request, &plan);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct heddle_packet_copy *packet = (struct heddle_packet_copy *)command->packet;
    packet->src = place_use(command, from, box, USE_READ);
    packet->dst = place_use(command, to, box, USE_WRITE);
    memcpy(packet->size, box, sizeof(packet->size));
    written_expect(command, to, &from, box);
    return command_enqueue(command, request);
}

bool pattern_suits(const void *pattern, size_t pattern_size, size_t offset, size_t size)
{
    return pattern && is_power_of_two(pattern_size) && pattern_size <= HEDDLE_MAX_PATTERN_SIZE &&
           (offset | size) % pattern_size == 0;
}

cl_int enqueue_fill(const struct request *request, struct place to, const size_t box[3],
                    const void *pattern, size_t pattern_size)
{
    static const struct command_plan plan = {
        .engine = ENGINE_COPY_IN,
        .opcode = HEDDLE_PACKET_FILL,
        .packet_size = sizeof(struct heddle_packet_fill),
        .max_uses = 1,
    };
    struct command *command = command_create(request, &plan);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct heddle_packet_fill *packet = (struct heddle_packet_fill *)command->packet;
    packet->dst = place_use(command, to, box, USE_WRITE);
    memcpy(packet->size, box, sizeof(packet->size));
    packet->pattern_size = pattern_size;
    memcpy(packet->pattern, pattern, pattern_size);
    written_expect(command, to, NULL, box);
    return command_enqueue(command, request);
}
