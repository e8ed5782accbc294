/* SPDX-License-Identifier: MIT */
/* Shares a launch's modelled time out among its instructions, while the schedule is played. */
#ifndef HEDDLE_TIMING_BLAME_H
#define HEDDLE_TIMING_BLAME_H

#include "qemu-device/timing/pipeline.h"
#include "uapi/heddle_inspection.h"

#define BLAME_RESOURCES (PIPE_COUNT + SHARED_COUNT)

/* In cycles: of the warps that it kept waiting, and of the resources that it kept busy. */
struct blame_account {
    double stalls[HEDDLE_STALL_COUNT];
    double busy[BLAME_RESOURCES];
};

/* It starts zeroed, but for the first two. */
struct blame {
    /* One for each instruction. */
    struct blame_account *accounts;
    /* The instruction that answers for starting work-groups. */
    uint32_t entry;

    double stalls;
    double busy[BLAME_RESOURCES];
    double cycles;
    /* What the pipeline in use had done at the last look. */
    double seen[BLAME_RESOURCES];
};

/* A step has waited for its scheduler, has issued, and holds its warp for some cycles. */
void blame_issue(struct blame *blame, const struct pipeline *pipeline, const struct step *step,
                 double waited, double held);
/* A warp waits for a step's result, or at its barrier. */
void blame_wait(struct blame *blame, const struct step *step, double cycles);
void blame_start(struct blame *blame, double cycles);
/* A compute unit's schedule has taken so long. */
void blame_end_unit(struct blame *blame, const struct pipeline *pipeline, double cycles);

/* An instruction's share of the time. All the shares add up to 1. */
double blame_share(const struct blame *blame, uint32_t instruction);

#endif
