// SPDX-License-Identifier: MIT
/*
 * Runs the warps of a batch in turn, each until it ends or has to wait. A warp that ends leaves its
 * registers and stack to the next, so a kernel without barriers stays in the host's cache.
 */
#include "qemu-device/simt/cache.h"
#include "uapi/heddle_mmu.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_WARPS  (SIMT_MAX_GROUP_SIZE / HEDDLE_WARP_SIZE)
#define SLICE_NS   1000000
#define FUEL       4096
#define CACHE_LINE 64

struct simt_unit {
    struct simt_context context;
    uint64_t groups_left;
    /* Local memory, then the stacks. */
    void *memory;

    /* The first live_count have work-items. */
    struct simt_warp *warps[MAX_WARPS];
    unsigned live_count;
    uint32_t next_item;
    /* The warp whose turn it is, and how many before it are at the barrier. */
    unsigned current;
    unsigned waiting;
};

struct simt_unit *simt_unit_create(void)
{
    return calloc(1, sizeof(struct simt_unit));
}

void simt_unit_destroy(struct simt_unit *unit)
{
    for (unsigned i = 0; i < MAX_WARPS; i++)
        free(unit->warps[i]);
    free(unit->memory);
    free(unit);
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static bool allocate(struct simt_unit *unit, const struct heddle_packet_launch *launch)
{
    uint32_t items = launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
    size_t warps = round_up(items, HEDDLE_WARP_SIZE) / HEDDLE_WARP_SIZE;
    size_t local_size = round_up(launch->local_size, CACHE_LINE);
    size_t stack_size = (size_t)launch->private_size * HEDDLE_WARP_SIZE;

    free(unit->memory);
    unit->memory = calloc(1, CACHE_LINE + local_size + warps * stack_size);
    if (!unit->memory)
        return false;

    uint8_t *local = (uint8_t *)unit->memory + -(uintptr_t)unit->memory % CACHE_LINE;
    unit->context.local = (struct simt_span){HEDDLE_VA_LOCAL, launch->local_size, local};
    for (size_t i = 0; i < warps; i++) {
        if (!unit->warps[i]) {
            unit->warps[i] = aligned_alloc(alignof(struct simt_warp), sizeof(struct simt_warp));
            if (!unit->warps[i])
                return false;
            *unit->warps[i] = (struct simt_warp){.context = &unit->context};
        }
        unit->warps[i]->stack = local + local_size + i * stack_size;
    }
    return true;
}

bool simt_unit_start(struct simt_unit *unit, struct simt_program *program,
                     const struct heddle_packet_launch *launch, uint64_t first_group,
                     uint64_t group_count)
{
    struct simt_context *context = &unit->context;

    unit->groups_left = 0;
    if (!allocate(unit, launch))
        return false;
    context->code = &program->code;
    context->lanes = program->lanes;
    context->status = HEDDLE_STATUS_PENDING;
    context->fault = (struct heddle_fault){0};
    simt_batch_start(&context->batch, launch, program->code.packable, first_group, group_count);
    unit->groups_left = group_count;
    unit->live_count = unit->next_item = unit->current = unit->waiting = 0;
    return true;
}

static void retire_current(struct simt_unit *unit)
{
    struct simt_warp *warp = unit->warps[unit->current];

    unit->live_count--;
    for (unsigned i = unit->current; i < unit->live_count; i++)
        unit->warps[i] = unit->warps[i + 1];
    unit->warps[unit->live_count] = warp;
}

/* Every warp has had a turn. */
static void end_round(struct simt_unit *unit)
{
    struct simt_batch *batch = &unit->context.batch;

    if (!unit->live_count) {
        unit->groups_left -= batch->groups;
        unit->next_item = 0;
        if (unit->groups_left)
            simt_batch_advance(batch, unit->groups_left);
    } else if (unit->waiting == unit->live_count) {
        for (unsigned i = 0; i < unit->live_count; i++)
            simt_warp_release(unit->warps[i], SIMT_AT_BARRIER);
    }
    unit->current = unit->waiting = 0;
}

static void end_turn(struct simt_unit *unit, enum simt_stop stop)
{
    if (stop == SIMT_FINISHED)
        retire_current(unit);
    else
        unit->current++;
    unit->waiting += stop == SIMT_WAITING;
    if (unit->current == unit->live_count && unit->next_item >= unit->context.batch.items)
        end_round(unit);
}

static enum simt_stop take_turn(struct simt_unit *unit)
{
    struct simt_warp *warp = unit->warps[unit->current];

    if (unit->current == unit->live_count) {
        simt_warp_reset(warp, unit->next_item);
        simt_warp_enter(warp);
        unit->next_item += HEDDLE_WARP_SIZE;
        unit->live_count++;
    }
    return simt_warp_run(warp);
}

static uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void run_slice(struct simt_unit *unit, const atomic_bool *yield)
{
    uint64_t deadline = now_ns() + SLICE_NS;

    unit->context.fuel = FUEL;
    while (unit->groups_left && unit->context.status == HEDDLE_STATUS_PENDING) {
        enum simt_stop stop = take_turn(unit);

        if (stop != SIMT_OUT_OF_FUEL) {
            end_turn(unit, stop);
        } else if (*yield || now_ns() >= deadline) {
            /* The next slice starts with another warp, which this one may be waiting for. */
            end_turn(unit, stop);
            return;
        } else {
            unit->context.fuel = FUEL;
        }
    }
}

struct simt_slice simt_unit_run(struct simt_unit *unit, const struct simt_memory *memory,
                                const atomic_bool *yield)
{
    struct simt_context *context = &unit->context;
    uint64_t groups_before = unit->groups_left;
    fenv_t host_environment;

    context->memory = memory;
    memset(context->sites, 0, sizeof(context->sites));

    /* A hosted card's threads inherit the application's rounding and flushing modes. */
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    run_slice(unit, yield);
    fesetenv(&host_environment);

    return (struct simt_slice){
        .status = unit->groups_left ? context->status : HEDDLE_STATUS_OK,
        .groups_finished = groups_before - unit->groups_left,
        .fault = context->fault,
    };
}
