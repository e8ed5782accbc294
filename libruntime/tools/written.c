// SPDX-License-Identifier: MIT
#include "libruntime/tools/written.h"

#include "libruntime/support/numbers.h"
#include "libruntime/tools/tool.h"

#include <stdlib.h>
#include <string.h>

struct expected_write {
    struct place to;
    /* Its memory is NULL for the host's bytes. */
    struct place from;
    size_t box[3];
};

bool written_create(cl_mem memory)
{
    size_t size = memory->size / 8 + 1;

    if (active_tool != HEDDLE_TOOL_CHECKER)
        return true;
    memory->written = storage_create(memory->context, CL_MEM_ALLOC_HOST_PTR, size, NULL);
    char *bits = memory->written ? storage_in_host(memory->written) : NULL;
    if (bits)
        memset(bits, 0, size);
    return bits;
}

/* Only a buffer in shared virtual memory can start within a byte of the bits. */
uint64_t written_address(cl_mem memory, struct port *port)
{
    if (!memory->written || memory->origin % 8)
        return 0;
    return storage_block(memory->written, port)->address + memory->origin / 8;
}

void written_expect(struct command *command, struct place to, const struct place *from,
                    const size_t box[3])
{
    if (!to.memory->written)
        return;
    command->expected_write = malloc(sizeof(*command->expected_write));
    if (command->expected_write)
        *command->expected_write =
            (struct expected_write){to, from ? *from : (struct place){0}, {box[0], box[1], box[2]}};
    else
        command->trouble = "out of memory";
}

static uint8_t *bits_of(cl_mem memory)
{
    return memory && memory->written ? (uint8_t *)storage_in_host(memory->written) : NULL;
}

/* With no source, the bits are set. Another command may be using the rest of an edge's byte. */
static void copy_bits(uint8_t *to, size_t at, const uint8_t *from, size_t source, size_t count)
{
    for (size_t step; count; count -= step, at += step, source += step) {
        step = at % 8 || (from && source % 8) || count < 8 ? 1 : count / 8 * 8;
        if (step > 1 && from)
            memmove(to + at / 8, from + source / 8, step / 8);
        else if (step > 1)
            memset(to + at / 8, UINT8_MAX, step / 8);
        else if (!from || from[source / 8] >> source % 8 & 1)
            __atomic_fetch_or(&to[at / 8], 1U << at % 8, __ATOMIC_RELAXED);
        else
            __atomic_fetch_and(&to[at / 8], ~(1U << at % 8), __ATOMIC_RELAXED);
    }
}

static size_t row_start(struct place place, size_t y, size_t z)
{
    return place.memory ? layout_offset(place.layout, (size_t[]){place.memory->origin, y, z}) : 0;
}

void written_apply(struct command *command)
{
    struct expected_write *write = command->expected_write;

    for (size_t z = 0; write && z < write->box[2]; z++) {
        for (size_t y = 0; y < write->box[1]; y++)
            copy_bits(bits_of(write->to.memory), row_start(write->to, y, z),
                      bits_of(write->from.memory), row_start(write->from, y, z), write->box[0]);
    }
    free(write);
    command->expected_write = NULL;

    /* Nothing follows what a native kernel writes, or a kernel's writes to an image or a pipe. */
    for (unsigned i = 0; i < command->use_count; i++) {
        const struct use *use = &command->uses[i];
        bool is_unseen = command->steps->calls_application ||
                         (command->kernel_name && use->memory->type != CL_MEM_OBJECT_BUFFER);

        if (is_unseen && (use->access & USE_WRITE) && use->memory->written)
            copy_bits(bits_of(use->memory), use->offset, NULL, 0, use->size);
    }
}
