/* SPDX-License-Identifier: MIT */
/* What lies ahead of the lanes at each position, for the scheduler of quantum.h. */
#ifndef HEDDLE_SIMT_LOOKAHEAD_H
#define HEDDLE_SIMT_LOOKAHEAD_H

#include "qemu-device/simt/code.h"

/*
 * A convergence point is where lanes must not overtake others that are on their way there: a
 * shuffle or a vote, a call that leads to one, or the latch of a loop that has one, since lanes a
 * turn apart must not meet in it. Each has a bit; beyond 32, points share bits.
 */
struct simt_lookahead {
    /* The bit of this operation, if it is such a point, and those that it leads to before it
     * returns. */
    uint32_t point;
    uint32_t points_ahead;
    /* Those that come after any call of its function. */
    uint32_t points_in_callers;
    /* Lanes here may write memory before they exit or come to a barrier. */
    bool may_store;
};

/* Fills in code->lookahead. False if memory ran out. */
bool simt_look_ahead(struct simt_code *code);

#endif
