// SPDX-License-Identifier: MIT
/*
 * On-stack replacement, both ways: between the states that translated code leaves at its
 * safepoints, and the interpreter's warps.
 *
 * A safepoint's table lists its paths, and for each the live registers, with the slot and the form
 * in which the state holds them: a constant, one value for the warp or for a row, or one for each
 * lane. Going to the interpreter only expands those. Coming back can fail: each warp is first
 * stepped to a safepoint, its lanes must be on that point's paths, and its values must survive
 * being squeezed into their forms.
 */
#include "qemu-device/jit/runner.h"
#include "qemu-device/simt/memory.h"

#include <string.h>

/* Straight runs of code that a warp is given to come to a point. */
#define MAX_STEPS 256

/* One register of one path of a warp. */
struct place {
    uint8_t *state;
    const struct jit_register *reg;
    unsigned row_lanes;
    struct simt_warp *warp;
};

const struct jit_safepoint *jit_safepoint_of(const struct jit_runner *runner, unsigned warp)
{
    return &runner->translation->points[*(const uint32_t *)runner->frame->states[warp]];
}

uint32_t jit_lanes_on(const struct jit_runner *runner, unsigned warp, const struct jit_path *path)
{
    if (path->mask_slot == JIT_NO_SLOT)
        return SIMT_ALL_LANES;
    return *(const uint32_t *)(runner->frame->states[warp] + path->mask_slot);
}

static uint64_t read_state(const struct place *at, unsigned lane)
{
    const void *slot = at->state + at->reg->slot;

    switch (at->reg->form) {
    case JIT_CONSTANT:
        return at->reg->number;
    case JIT_UNIFORM:
        return *(const uint64_t *)slot;
    case JIT_AFFINE:
        return ((const uint64_t *)slot)[lane / at->row_lanes] +
               lane % at->row_lanes * at->reg->number;
    case JIT_SIGNED:
        return ((const int32_t *)slot)[lane];
    case JIT_UNSIGNED:
        return ((const uint32_t *)slot)[lane];
    default:
        return ((const uint64_t *)slot)[lane];
    }
}

static uint64_t read_warp(const struct place *at, unsigned lane)
{
    if (at->reg->name < SIMT_FLOAT_BIT)
        return at->warp->x[at->reg->name][lane];

    const struct simt_float_row *row = &at->warp->f[at->reg->name - SIMT_FLOAT_BIT];
    return (uint64_t)row->high[lane] << 32 | row->low[lane];
}

/* These three are what can be done for each lane of each register. They say whether to go on. */

static bool copy_to_warp(const struct place *at, unsigned lane)
{
    uint64_t value = read_state(at, lane);

    at->warp->written |= UINT64_C(1) << at->reg->name;
    if (at->reg->name < SIMT_FLOAT_BIT) {
        at->warp->x[at->reg->name][lane] = value;
    } else {
        at->warp->f[at->reg->name - SIMT_FLOAT_BIT].low[lane] = value;
        at->warp->f[at->reg->name - SIMT_FLOAT_BIT].high[lane] = value >> 32;
    }
    return true;
}

static bool copy_to_state(const struct place *at, unsigned lane)
{
    void *slot = at->state + at->reg->slot;
    uint64_t value = read_warp(at, lane);

    if (at->reg->form == JIT_UNIFORM)
        *(uint64_t *)slot = value;
    else if (at->reg->form == JIT_AFFINE)
        ((uint64_t *)slot)[lane / at->row_lanes] = value - lane % at->row_lanes * at->reg->number;
    else if (at->reg->form == JIT_WIDE)
        ((uint64_t *)slot)[lane] = value;
    else if (at->reg->form != JIT_CONSTANT)
        ((uint32_t *)slot)[lane] = value;
    return true;
}

static bool agrees(const struct place *at, unsigned lane)
{
    return __builtin_ctzg(read_state(at, lane) ^ read_warp(at, lane), 64) >= at->reg->bits;
}

static bool for_each_value(const struct jit_runner *runner, unsigned number, struct simt_warp *warp,
                           bool (*visit)(const struct place *at, unsigned lane))
{
    const struct jit_translation *translation = runner->translation;
    const struct jit_safepoint *point = jit_safepoint_of(runner, number);
    struct place at = {runner->frame->states[number], NULL, translation->reply.row_lanes, warp};

    for (uint32_t p = 0; p < point->path_count; p++) {
        const struct jit_path *path = &translation->paths[point->first_path + p];

        for (uint32_t r = 0; r < path->register_count; r++) {
            at.reg = &translation->registers[path->first_register + r];
            if (at.reg->name == JIT_ON_STACK)
                continue;
            for (uint32_t lanes = jit_lanes_on(runner, number, path); lanes; lanes &= lanes - 1) {
                if (!visit(&at, simt_first_lane(lanes)))
                    return false;
            }
        }
    }
    return true;
}

static bool stack_has_form(const struct place *at, uint32_t lanes)
{
    unsigned row_lanes = at->reg->form == JIT_AFFINE ? at->row_lanes : HEDDLE_WARP_SIZE;
    unsigned row = UINT32_MAX;
    uint64_t first = 0;

    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = simt_first_lane(lanes);
        uint32_t words[2] = {0};

        for (size_t i = 0; i < at->reg->bits / 32; i++)
            words[i] = *(uint32_t *)simt_stack_byte(at->warp, at->reg->slot + i * 4, lane);

        uint64_t start = ((uint64_t)words[1] << 32 | words[0]) - lane % row_lanes * at->reg->number;
        if (lane / row_lanes == row && start != first)
            return false;
        row = lane / row_lanes;
        first = start;
    }
    return true;
}

static bool stacks_agree(const struct jit_runner *runner, unsigned number, struct simt_warp *warp)
{
    const struct jit_translation *translation = runner->translation;
    const struct jit_safepoint *point = jit_safepoint_of(runner, number);
    struct place at = {NULL, NULL, translation->reply.row_lanes, warp};

    for (uint32_t p = 0; p < point->path_count; p++) {
        const struct jit_path *path = &translation->paths[point->first_path + p];

        for (uint32_t r = 0; r < path->register_count; r++) {
            at.reg = &translation->registers[path->first_register + r];
            if (at.reg->name == JIT_ON_STACK &&
                !stack_has_form(&at, jit_lanes_on(runner, number, path)))
                return false;
        }
    }
    return true;
}

static void restore_warp(const struct jit_runner *runner, unsigned number, struct simt_warp *warp)
{
    const struct jit_frame *frame = runner->frame;
    uint32_t reserved = warp->reserved;
    struct simt_quantum quantum = warp->quantum;

    simt_warp_reset(warp, number * HEDDLE_WARP_SIZE);
    if (frame->fresh >> number & 1) {
        simt_warp_enter(warp);
        return;
    }

    const struct jit_safepoint *point = jit_safepoint_of(runner, number);
    warp->reserved = reserved;
    warp->quantum = quantum;
    warp->live = 0;
    for_each_value(runner, number, warp, copy_to_warp);
    for (uint32_t p = 0; p < point->path_count; p++) {
        const struct jit_path *path = &runner->translation->paths[point->first_path + p];
        uint32_t lanes = jit_lanes_on(runner, number, path);

        warp->live |= lanes;
        if (lanes)
            simt_warp_park(warp, frame->arrived >> number & 1 ? SIMT_AT_BARRIER : SIMT_READY,
                           path->position, lanes);
    }
}

static void swap_warps(struct simt_unit *unit, unsigned a, unsigned b)
{
    struct simt_warp *warp = unit->warps[a];

    unit->warps[a] = unit->warps[b];
    unit->warps[b] = warp;
}

void jit_hand_to_interpreter(struct jit_runner *runner)
{
    const struct jit_frame *frame = runner->frame;
    struct simt_unit *unit = runner->unit;

    for (uint32_t live = frame->ready | frame->deferred | frame->arrived; live; live &= live - 1) {
        unsigned number = __builtin_ctz(live);

        restore_warp(runner, number, unit->warps[number]);
        swap_warps(unit, unit->live_count++, number);
    }
    unit->next_item = unit->context.batch.items;
    unit->refuellings = 0;
}

/* The one point from which code resumes at a position. A function's copies would have several. */
static const struct jit_safepoint *find_point(const struct jit_translation *translation,
                                              uint32_t position)
{
    const struct jit_safepoint *found = NULL;

    for (uint32_t i = 0; i < translation->reply.point_count; i++) {
        const struct jit_safepoint *point = &translation->points[i];

        if (point->kind > JIT_AT_PREEMPTIBLE_LOOP ||
            translation->paths[point->first_path].position != position)
            continue;
        if (found)
            return NULL;
        found = point;
    }
    return found;
}

/* Adds lanes to the point's path that they are on or about to join. */
static bool place_lanes(const struct jit_runner *runner, unsigned number, uint32_t position,
                        uint32_t lanes)
{
    const struct jit_safepoint *point = jit_safepoint_of(runner, number);
    const struct simt_op *op = &runner->unit->context.code->ops[position];

    for (uint32_t p = 0; p < point->path_count; p++) {
        const struct jit_path *path = &runner->translation->paths[point->first_path + p];

        if (path->position != position)
            continue;
        if (path->mask_slot == JIT_NO_SLOT)
            return lanes == SIMT_ALL_LANES;
        *(uint32_t *)(runner->frame->states[number] + path->mask_slot) |= lanes;
        return true;
    }
    if (op->code == SIMT_GOTO && op->target != SIMT_NOWHERE && op->target > position)
        return place_lanes(runner, number, op->target, lanes);
    return op->code == ISA_HD_EXIT;
}

static bool save_warp(const struct jit_runner *runner, struct simt_warp *warp)
{
    const struct jit_translation *translation = runner->translation;
    const struct simt_path *first = &warp->paths[warp->path_count - 1];
    const struct jit_safepoint *point = find_point(translation, (uint32_t)first->key);
    unsigned number = warp->first_item / HEDDLE_WARP_SIZE;
    uint64_t wait = first->key >> 32;
    uint32_t present = 0;

    if (!point || warp->has_yielded ||
        (wait != SIMT_READY && (wait != SIMT_AT_BARRIER || point->kind != JIT_AT_BARRIER)))
        return false;
    memset(runner->frame->states[number], 0, translation->reply.state_size);
    *(uint32_t *)runner->frame->states[number] = point - translation->points;
    for (const struct simt_path *path = warp->paths; path <= first; path++) {
        if (path->key >> 32 != wait ||
            !place_lanes(runner, number, (uint32_t)path->key, path->mask))
            return false;
    }
    for (uint32_t p = 0; p < point->path_count; p++)
        present |= jit_lanes_on(runner, number, &translation->paths[point->first_path + p]);
    if (point->needs_all_lanes && present != SIMT_ALL_LANES)
        return false;
    /* The values may not have the forms that the translation counts on. */
    return for_each_value(runner, number, warp, copy_to_state) &&
           for_each_value(runner, number, warp, agrees) && stacks_agree(runner, number, warp);
}

static bool bring_to_point(const struct jit_runner *runner, struct simt_warp *warp)
{
    for (unsigned step = 0; step < MAX_STEPS; step++) {
        if (!warp->path_count || save_warp(runner, warp))
            return true;
        warp->context->fuel = 1;

        enum simt_stop stop = simt_warp_run(warp);
        if (stop == SIMT_FAULTED || warp->has_yielded)
            return false;
        if (stop == SIMT_WAITING)
            return save_warp(runner, warp);
    }
    return false;
}

bool jit_take_from_interpreter(struct jit_runner *runner)
{
    struct simt_unit *unit = runner->unit;
    struct jit_frame *frame = runner->frame;
    struct simt_warp *live[SIMT_MAX_WARPS];

    frame->ready = frame->arrived = frame->fresh = 0;
    for (uint32_t item = unit->next_item; item < unit->context.batch.items;
         item += HEDDLE_WARP_SIZE)
        frame->ready = frame->fresh |= 1U << item / HEDDLE_WARP_SIZE;
    for (unsigned i = 0; i < unit->live_count; i++) {
        struct simt_warp *warp = live[i] = unit->warps[i];

        if (!bring_to_point(runner, warp))
            return false;
        if (warp->path_count)
            *(warp->paths[0].key >> 32 == SIMT_READY ? &frame->ready : &frame->arrived) |=
                1U << warp->first_item / HEDDLE_WARP_SIZE;
    }
    if (!frame->ready) {
        frame->ready = frame->arrived;
        frame->arrived = 0;
    }
    if (!frame->ready)
        return false;

    /* Each goes to the place of its number, and takes its stack along. From the last, as none
     * is after its place. */
    for (unsigned i = unit->live_count; i--;)
        swap_warps(unit, i, live[i]->first_item / HEDDLE_WARP_SIZE);
    unit->live_count = unit->next_item = unit->current = unit->waiting = 0;
    return true;
}
