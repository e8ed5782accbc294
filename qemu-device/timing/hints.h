/* SPDX-License-Identifier: MIT */
/* Where a GPU's own compiler would have written RISC-V code differently. */
#ifndef HEDDLE_TIMING_HINTS_H
#define HEDDLE_TIMING_HINTS_H

#include "qemu-device/simt/code.h"
#include "qemu-device/timing/trace.h"

struct hint {
    /* The operation as arithmetic: its class and its registers. */
    struct step step;
    /* It counts or closes a simple loop, which would be unrolled. */
    bool is_loop_overhead;

    /* For an access: its bytes, and those of the one wide access that it begins, if any. */
    uint8_t width;
    uint8_t merged_width;
    /* For a later part of that wide access: how many operations back it begins. */
    uint8_t distance;
    /* For the recorder: the wide access was aligned when it last began. */
    bool has_merged;
};

/* Returns a hint for each operation, to be freed; NULL if memory ran out. */
struct hint *hints_find(const struct simt_code *code);

#endif
