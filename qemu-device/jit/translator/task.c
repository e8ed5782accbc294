// SPDX-License-Identifier: MIT
#include "qemu-device/jit/translator/task.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

struct allocation {
    struct allocation *previous;
    max_align_t bytes[];
};

static struct allocation *newest;
static jmp_buf way_out;
static struct refusal refusal;

struct refusal task_run(void (*work)(void *argument), void *argument)
{
    refusal = (struct refusal){0};
    if (!setjmp(way_out))
        work(argument);
    return refusal;
}

void task_refuse(enum heddle_reason reason, const char *detail)
{
    refusal = (struct refusal){reason, detail};
    longjmp(way_out, 1);
}

void *task_allocate(size_t count, size_t size)
{
    struct allocation *allocation = calloc(1, sizeof(*allocation) + count * size);

    if (!allocation)
        task_refuse(HEDDLE_REASON_CRASH, "memory ran out");
    allocation->previous = newest;
    newest = allocation;
    return allocation->bytes;
}

/* An array is full whenever its count is a power of two. */
void *task_grow(void *array, size_t count, size_t size)
{
    if (count & (count - 1))
        return array;

    void *larger = task_allocate(count ? 2 * count : 1, size);
    return count ? memcpy(larger, array, count * size) : larger;
}

void task_release(void)
{
    while (newest) {
        struct allocation *allocation = newest;

        newest = allocation->previous;
        free(allocation);
    }
}
