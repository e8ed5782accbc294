// SPDX-License-Identifier: MIT
/*
 * The checker's memory of what was written: a bit for each byte of an allocation that was made
 * without contents. Kernels keep it up on the card, and other commands here, each after those that
 * it depends on.
 */
#include "libruntime/tools/tool.h"
#include "uapi/heddle_check.h"

#include <string.h>

#define MAX_FINDINGS 1024

static bool create_bits(struct allocation *allocation)
{
    size_t size = allocation->size / 8 + 1;
    /* It has contents, or it would get bits of its own. */
    struct allocation *bits = allocation_create(allocation->context, ALLOCATION_HOST, size, "");

    allocation->observer_note = bits;
    if (bits && bits->host)
        memset(bits->host, 0, size);
    return bits && bits->host;
}

static void free_bits(struct allocation *allocation)
{
    allocation_destroy(allocation->observer_note);
}

static uint8_t *bits_of(const struct view *view)
{
    const struct allocation *bits = view ? view->allocation->observer_note : NULL;

    return bits ? (uint8_t *)bits->host : NULL;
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

/* Nothing follows what a host call writes, or a kernel's writes to an image or a pipe. */
static bool is_written_here(const struct command *command, const struct use *use)
{
    if (!bits_of(&use->view) || command->kind == COMMAND_MARKER)
        return false;
    if (command->kind == COMMAND_LAUNCH && use->extent && use->extent->kind != HEDDLE_EXTENT_IMAGE)
        return false;
    return command->kind == COMMAND_WRITE || (use->access & USE_WRITE);
}

static bool is_of_interest(struct command *command)
{
    bool writes = false;

    for (const struct use *use = command->uses; use < command->uses + command->use_count; use++) {
        const struct allocation *bits = use->view.allocation->observer_note;
        size_t offset = use->view.layout.offset;

        /* Only a buffer in shared virtual memory can start within a byte of the bits. */
        if (use->extent && bits && offset % 8 == 0)
            use->extent->written = bits->blocks[command->client->index].address + offset / 8;
        writes |= is_written_here(command, use);
    }
    return writes || command->kind == COMMAND_LAUNCH;
}

static int start_checking(struct command *command)
{
    const struct view *from = command->kind == COMMAND_COPY ? &command->uses[0].view : NULL;

    for (const struct use *use = command->uses; use < command->uses + command->use_count; use++) {
        const struct view *to = &use->view;
        size_t rows = is_written_here(command, use) ? to->box[1] * to->box[2] : 0;

        for (size_t row = 0; row < rows; row++)
            copy_bits(bits_of(to), view_row(to, row).start, bits_of(from),
                      from ? view_row(from, row).start : 0, to->box[0]);
    }
    if (command->kind != COMMAND_LAUNCH)
        return 0;
    return system_memory_describe((struct launch *)command)
               ?: inspection_open(command, HEDDLE_TOOL_CHECKER, MAX_FINDINGS,
                                  sizeof(struct heddle_finding));
}

static void report(struct command *command)
{
    const struct note *note = command->observer_note;

    if (note->inspection)
        findings_report((struct launch *)command, note->inspection, inspection_row_count(command));
}

void checker_install(void)
{
    observer.allocated = create_bits;
    observer.freeing = free_bits;
    observer.built = is_of_interest;
    observer.starting = start_checking;
    observer.ended = report;
}
