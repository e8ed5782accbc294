// SPDX-License-Identifier: MIT
#include "qemu-device/simt/quantum.h"

#include "qemu-device/simt/lookahead.h"
#include "qemu-device/simt/warp.h"

#define SHORT_QUANTUM 128
#define GROWTH        8

/* Overtaking lanes get enough to free a lock, but not so much that they do all their work alone. */
#define OVERTAKING_QUANTUM       8192
#define SHORT_OVERTAKING_QUANTUM 512

/*
 * Lanes may hold a lock across a convergence point that the lanes which want the lock are heading
 * for. Only time tells that from a long loop, so after about a second the point stops waiting.
 */
#define MAX_STALL (1U << 30)
/* The critical section may have further points, which are given up sooner. */
#define MAX_LATER_STALL (MAX_STALL >> 5)

static void begin(struct simt_quantum *quantum, uint32_t length)
{
    quantum->left = quantum->length = length < SIMT_QUANTUM ? length : SIMT_QUANTUM;
    quantum->ran = 0;
}

void simt_quantum_resume(struct simt_quantum *quantum)
{
    begin(quantum, quantum->spinning ? SHORT_QUANTUM : SIMT_QUANTUM);
}

/* The bit of the convergence point that lanes at a position are about to run, if it still waits. */
static uint32_t point_at(const struct simt_context *context, uint32_t position)
{
    const struct simt_code *code = context->code;

    return code->lookahead[simt_follow_goto(code, position)].point & ~context->abandoned_points;
}

static uint32_t points_ahead(const struct simt_code *code, const struct simt_path *path)
{
    const struct simt_lookahead *ahead = &code->lookahead[simt_path_position(path)];

    return ahead->points_ahead | ahead->points_in_callers;
}

bool simt_must_reconverge(const struct simt_warp *warp, uint32_t position)
{
    uint32_t point = point_at(warp->context, position);

    for (unsigned i = 0; point && i < warp->path_count; i++) {
        if (simt_path_wait(&warp->paths[i]) == SIMT_YIELDED &&
            points_ahead(warp->context->code, &warp->paths[i]) & point)
            return true;
    }
    return false;
}

/* Given the first-ranked convergence point at which lanes have waited for a whole quantum. */
static void count_stall(struct simt_warp *warp, uint32_t position)
{
    struct simt_context *context = warp->context;
    struct simt_quantum *quantum = &warp->quantum;

    quantum->stall = position == SIMT_NOWHERE ? 0 : quantum->stall + quantum->length;
    if (quantum->stall < (context->abandoned_points ? MAX_LATER_STALL : MAX_STALL))
        return;
    context->abandoned_points |= point_at(context, position);
    quantum->stall = 0;
}

/* Nothing is gained by running lanes that could only wait somewhere else, or exit. */
static uint32_t find_starved(struct simt_warp *warp, const struct simt_path *paths, unsigned count,
                             uint32_t candidates)
{
    const struct simt_code *code = warp->context->code;
    uint32_t awaited = 0, starved = 0, stalled_at = SIMT_NOWHERE;

    for (const struct simt_path *path = paths; path < paths + count; path++) {
        if (simt_path_wait(path) == SIMT_READY && !(path->mask & ~warp->quantum.ran))
            awaited |= points_ahead(code, path);
    }
    for (const struct simt_path *path = paths; path < paths + count; path++) {
        uint32_t position = simt_path_position(path);

        if (simt_path_wait(path) != SIMT_READY || !(path->mask & candidates) ||
            !code->lookahead[position].may_store)
            continue;
        if (!(point_at(warp->context, position) & awaited))
            starved |= path->mask;
        else if (position < stalled_at)
            stalled_at = position;
    }
    if (warp->quantum.length == SIMT_QUANTUM && !warp->has_yielded)
        count_stall(warp, stalled_at);
    return starved;
}

uint32_t simt_quantum_expire(struct simt_warp *warp, const struct simt_path *paths, unsigned count)
{
    struct simt_quantum *quantum = &warp->quantum;
    bool is_whole = quantum->length == SIMT_QUANTUM;
    uint32_t candidates = ~quantum->ran;

    if (!is_whole && !warp->has_yielded)
        candidates &= quantum->spinning;

    uint32_t starved = find_starved(warp, paths, count, candidates);
    if (starved && !warp->has_yielded)
        quantum->spinning = is_whole ? quantum->ran : quantum->spinning & ~starved;
    if (warp->has_yielded)
        begin(quantum, quantum->length);
    else if (starved)
        begin(quantum, is_whole ? OVERTAKING_QUANTUM : SHORT_OVERTAKING_QUANTUM);
    else
        begin(quantum, quantum->length * GROWTH);
    return starved;
}

bool simt_switch_is_due(const struct simt_context *context, const struct simt_path *paths,
                        unsigned count)
{
    unsigned contenders = 0;

    for (const struct simt_path *path = paths; path < paths + count; path++) {
        uint32_t position = simt_path_position(path);

        contenders += simt_path_wait(path) <= SIMT_YIELDED &&
                      context->code->lookahead[position].may_store && !point_at(context, position);
    }
    return contenders > 1;
}
