// SPDX-License-Identifier: MIT
#include "qemu-device/jit/tally.h"

#include "qemu-device/simt/memory.h"

#include <stdlib.h>

#define WORD     sizeof(uint32_t)
#define MAX_SIZE (512U << 10)

/* With fewer additions than this for each counter, a tally is more work than it saves. */
#define MIN_GAIN 2

void jit_tally_flush(struct jit_tally *tally)
{
    uint64_t counters = 0;

    for (uint64_t address = tally->start; address < tally->end; address += WORD) {
        size_t index = (address - tally->span.start) / WORD;

        if (!tally->sums[index])
            continue;
        __atomic_fetch_add((uint32_t *)tally->span.host + index, tally->sums[index],
                           __ATOMIC_SEQ_CST);
        tally->sums[index] = 0;
        counters++;
    }
    tally->has_ended |= tally->additions < MIN_GAIN * counters;
    tally->start = tally->end = tally->additions = 0;
}

void jit_tally_end(struct jit_tally *tally)
{
    jit_tally_flush(tally);
    tally->has_ended = true;
}

/* Takes the VRAM on both sides of an address. */
static bool place(struct jit_tally *tally, struct simt_context *context, uint64_t address)
{
    struct simt_span *span = &tally->span;

    tally->sums = tally->sums ?: calloc(1, MAX_SIZE);
    if (!tally->sums || simt_find_span(context, address, true, span) != HEDDLE_STATUS_OK ||
        (uintptr_t)span->host - (uintptr_t)context->memory->vram >= context->memory->vram_size)
        return false;

    uint64_t before = address - span->start;
    uint64_t skipped = before > MAX_SIZE / 2 ? before - MAX_SIZE / 2 : 0;
    *span = (struct simt_span){span->start + skipped,
                               span->size - skipped < MAX_SIZE ? span->size - skipped : MAX_SIZE,
                               span->host + skipped};
    return true;
}

static bool grow(struct jit_tally *tally, struct simt_context *context, const uint64_t *addresses,
                 uint32_t mask)
{
    uint64_t first = addresses[simt_first_lane(mask)];
    uint64_t start = tally->end ? tally->start : first, end = tally->end;

    if (first % WORD || (!end && !place(tally, context, first)))
        return false;
    for (; mask; mask &= mask - 1) {
        uint64_t address = addresses[simt_first_lane(mask)];

        if (address % WORD || !simt_span_holds(&tally->span, address, WORD))
            return false;
        start = address < start ? address : start;
        end = address + WORD > end ? address + WORD : end;
    }
    tally->start = start;
    tally->end = end;
    return true;
}

__attribute__((target("avx2"))) enum jit_tallied jit_tally_add(struct jit_tally *tally,
                                                               struct simt_warp *warp,
                                                               const struct simt_op *op,
                                                               uint32_t mask)
{
    const uint64_t *addresses = warp->x[op->rs1], *operands = warp->x[op->rs2];
    uint64_t strays = 0;

    if (tally->has_ended)
        return JIT_NOT_TALLIED;
    if (op->pc != tally->pc)
        jit_tally_flush(tally);
    tally->pc = op->pc;
    /* A misaligned offset becomes a huge index. */
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++)
        strays |=
            (uint64_t)mask >> lane & (__builtin_rotateright64(addresses[lane] - tally->start, 2) >=
                                      (tally->end - tally->start) / WORD);
    if (strays && !grow(tally, warp->context, addresses, mask)) {
        jit_tally_end(tally);
        return JIT_NOT_TALLIED;
    }

    uint32_t *sums = tally->sums;
    uint64_t first = tally->span.start;
    tally->additions += __builtin_popcount(mask);
    for (; mask; mask &= mask - 1)
        sums[(addresses[simt_first_lane(mask)] - first) / WORD] += operands[simt_first_lane(mask)];
    return strays ? JIT_TALLY_GREW : JIT_TALLIED;
}

void jit_tally_watch(struct jit_tally *tally, uint64_t address, bool write)
{
    if (tally->end && address < HEDDLE_VA_DEVICE_END &&
        (write || (address < tally->end && address + sizeof(uint64_t) > tally->start)))
        jit_tally_end(tally);
}

void jit_tally_clip(struct jit_tally *tally, uint64_t address, bool write, struct simt_span *span)
{
    jit_tally_watch(tally, address, write);
    if (!tally->end || span->start >= tally->end || span->start + span->size <= tally->start)
        return;
    if (address < tally->start) {
        span->size = tally->start - span->start;
    } else {
        span->host += tally->end - span->start;
        span->size -= tally->end - span->start;
        span->start = tally->end;
    }
}
