/* SPDX-License-Identifier: MIT */
/*
 * Fairness among the lanes of a warp.
 *
 * Rank order alone would let lanes that spin in a loop starve the lane that they wait for. So turns
 * of loops use up the warp's quantum. When it ends, lanes that were ready all through it and never
 * turned a loop are starved. They run next, and all the others yield to them:
 *
 *     ready ── a quantum ends, and others are starved ──► yielded
 *       ▲                                                    │
 *       └────────────── no lane is ready any more ───────────┘
 *
 * Lanes that overtake the yielded ones get a quantum in their turn. They also yield at a
 * convergence point (lookahead.h) that the others are heading for, so a shuffle or a vote finds the
 * same lanes whether or not there was a switch.
 *
 * The quantum counts turns and not time, and an accelerator counts the same, so both engines
 * switch lanes at the same instruction.
 */
#ifndef HEDDLE_SIMT_QUANTUM_H
#define HEDDLE_SIMT_QUANTUM_H

#include "qemu-device/simt/code.h"

/* In operations. Lanes that part for less than this stay in lockstep. */
#define SIMT_QUANTUM 65536

struct simt_quantum {
    /* It ends at the first preemptible latch that finds this negative. */
    int64_t left;
    /* The lanes that have turned a loop since it began. */
    uint32_t ran;
    uint32_t length;
    /*
     * The lanes that had a whole quantum before the last switch. If the switch freed a lock, one of
     * them will soon leave its loop, so the next few quanta are short, and are for those alone.
     */
    uint32_t spinning;
    /* How long some lanes have been waiting at a convergence point. */
    uint32_t stall;
};

#define SIMT_FIRST_QUANTUM ((struct simt_quantum){.left = SIMT_QUANTUM, .length = SIMT_QUANTUM})

struct simt_context;
struct simt_path;
struct simt_warp;

/* Starts the next quantum. Given where the warp's lanes are, returns those to switch to, if any. */
uint32_t simt_quantum_expire(struct simt_warp *warp, const struct simt_path *paths, unsigned count);
/* Whether some lanes are on their way to starving. One may hold a lock that other warps want. */
bool simt_switch_is_due(const struct simt_context *context, const struct simt_path *paths,
                        unsigned count);
/* The yielded lanes are about to run again. */
void simt_quantum_resume(struct simt_quantum *quantum);
/* Whether lanes at a position have to wait there for those that have yielded. */
bool simt_must_reconverge(const struct simt_warp *warp, uint32_t position);

#endif
