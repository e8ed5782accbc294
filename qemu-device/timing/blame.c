// SPDX-License-Identifier: MIT
/*
 * While the busiest resource works, time belongs to the instructions that use it. While it idles,
 * time belongs to those that warps are waiting for. Waits alone would blame a load for the queue
 * that a scattered store has left.
 */
#include "qemu-device/timing/blame.h"

#include "qemu-device/isa/decode.h"

#include <math.h>
#include <string.h>

static void charge(struct blame *blame, uint32_t instruction, enum heddle_stall why, double cycles)
{
    blame->accounts[instruction].stalls[why] += cycles;
    blame->stalls += cycles;
}

static enum heddle_stall stall_of(const struct step *step)
{
    switch (step->kind) {
    case STEP_LOCAL:
        return HEDDLE_STALL_LOCAL;
    case STEP_GLOBAL:
    case STEP_SPILL:
        return HEDDLE_STALL_GLOBAL;
    case STEP_BARRIER:
        return HEDDLE_STALL_BARRIER;
    default:
        return step->class == ISA_CLASS_BRANCH ? HEDDLE_STALL_BRANCH : HEDDLE_STALL_ARITHMETIC;
    }
}

void blame_wait(struct blame *blame, const struct step *step, double cycles)
{
    charge(blame, step->instruction, stall_of(step), cycles);
}

void blame_start(struct blame *blame, double cycles)
{
    charge(blame, blame->entry, HEDDLE_STALL_START, cycles);
}

/* A pipe counts as the mean of the schedulers' own. */
static double busy_time(const struct pipeline *pipeline, unsigned resource)
{
    unsigned schedulers = pipeline->preset->warp_schedulers;
    double sum = 0;

    if (resource >= PIPE_COUNT)
        return pipeline->shared[resource - PIPE_COUNT].busy;
    for (unsigned i = 0; i < schedulers; i++)
        sum += pipeline->pipes[i][resource].busy;
    return sum / schedulers;
}

static void charge_use(struct blame *blame, const struct pipeline *pipeline, uint32_t instruction)
{
    for (unsigned i = 0; i < BLAME_RESOURCES; i++) {
        double busy = busy_time(pipeline, i), added = busy - blame->seen[i];

        blame->accounts[i == PIPE_COUNT + SHARED_DISPATCH ? blame->entry : instruction].busy[i] +=
            added;
        blame->busy[i] += added;
        blame->seen[i] = busy;
    }
}

void blame_issue(struct blame *blame, const struct pipeline *pipeline, const struct step *step,
                 double waited, double held)
{
    charge(blame, step->instruction, HEDDLE_STALL_SCHEDULER, waited);
    charge(blame, step->instruction, HEDDLE_STALL_NONE, 1);
    blame_wait(blame, step, fmax(held - 1, 0));
    charge_use(blame, pipeline, step->instruction);
}

void blame_end_unit(struct blame *blame, const struct pipeline *pipeline, double cycles)
{
    charge_use(blame, pipeline, blame->entry);
    memset(blame->seen, 0, sizeof(blame->seen));
    blame->cycles += cycles;
}

double blame_share(const struct blame *blame, uint32_t instruction)
{
    const struct blame_account *account = &blame->accounts[instruction];
    unsigned busiest = 0;
    double stalls = 0;

    if (!blame->stalls)
        return instruction == blame->entry;
    for (unsigned i = 0; i < BLAME_RESOURCES; i++)
        busiest = blame->busy[i] > blame->busy[busiest] ? i : busiest;
    for (unsigned i = 0; i < HEDDLE_STALL_COUNT; i++)
        stalls += account->stalls[i];

    double cycles = fmax(blame->cycles, blame->busy[busiest]);
    return (account->busy[busiest] + (cycles - blame->busy[busiest]) * stalls / blame->stalls) /
           cycles;
}
