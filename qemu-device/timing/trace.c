// SPDX-License-Identifier: MIT
#include "qemu-device/timing/trace.h"

#include <stdlib.h>
#include <string.h>

/* A prime, so that the stretches do not keep falling on the same part of a loop. */
#define STRETCH 61

static void keep_every_other_stretch(struct trace *trace)
{
    trace->count /= 2;
    trace->thinning++;
    for (size_t kept = STRETCH; kept < trace->count; kept += STRETCH)
        memcpy(&trace->steps[kept], &trace->steps[2 * kept], STRETCH * sizeof(struct step));
}

static bool grow(struct trace *trace)
{
    uint32_t capacity = trace->capacity ? 2 * trace->capacity : 2 * STRETCH;
    struct step *steps = reallocarray(trace->steps, capacity, sizeof(*steps));

    if (!steps)
        return false;
    trace->steps = steps;
    trace->capacity = capacity;
    return true;
}

bool trace_append(struct trace *trace, const struct step *step, uint32_t limit)
{
    uint64_t stretch = trace->length++ / STRETCH;

    if (stretch & ((UINT64_C(1) << trace->thinning) - 1))
        return true;
    if (trace->count == trace->capacity) {
        if (trace->capacity && 2 * trace->capacity > limit)
            keep_every_other_stretch(trace);
        else if (!grow(trace))
            return false;
    }
    trace->steps[trace->count++] = *step;
    return true;
}
