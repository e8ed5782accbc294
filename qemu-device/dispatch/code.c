// SPDX-License-Identifier: MIT
/* Code is copied out first: its pages may be scattered, and a flush should not wait for decoding.
 */
#include "qemu-device/dispatch/code.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PIECE_SIZE (UINT64_C(4) << 20)

static struct outcome fetch(const struct slot *slot, struct port *port, uint8_t *code)
{
    const struct heddle_packet_launch *launch = &slot->packet.launch;
    uint64_t last = launch->code + (launch->code_size - 1);

    for (uint64_t done = 0; done < launch->code_size;) {
        uint64_t address = launch->code + done;
        uint64_t size = min_u64(launch->code_size - done, MAX_PIECE_SIZE);
        uint8_t *memory;

        port_enter(port, slot->space);
        enum heddle_status status = port_reach(port, address, ACCESS_FETCH, last, &memory, &size);
        if (status == HEDDLE_STATUS_OK)
            memcpy(code + done, memory, size);
        port_leave(port);

        if (status != HEDDLE_STATUS_OK)
            return (struct outcome){.status = status, .fault = {.address = address, .pc = done}};
        done += size;
    }
    return (struct outcome){.status = HEDDLE_STATUS_OK};
}

struct outcome code_load(struct simt_cache *cache, const struct slot *slot, struct port *port,
                         struct simt_program **program)
{
    const struct heddle_packet_launch *launch = &slot->packet.launch;
    uint8_t *code = malloc(launch->code_size);

    if (!code)
        return (struct outcome){.status = HEDDLE_STATUS_NO_RESOURCES};

    struct outcome outcome = fetch(slot, port, code);
    if (outcome.status == HEDDLE_STATUS_OK) {
        *program = simt_program_get(cache, code, launch->code_size, launch->entry);
        if (!*program)
            outcome.status = HEDDLE_STATUS_NO_RESOURCES;
    }
    free(code);
    return outcome;
}
