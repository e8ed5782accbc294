/* SPDX-License-Identifier: MIT */
/*
 * A histogram's atomic additions would have the host's threads fight over a few cache lines. So a
 * compute unit adds them up by itself, and flushes the sums to memory within the slice.
 *
 * No work-item can tell. The additions are those of one instruction, whose result is unused, and
 * they are to VRAM. Any other atomic or fence flushes them first. A store to global memory, or a
 * load from among the counters, ends the tally for the rest of the run.
 */
#ifndef HEDDLE_JIT_TALLY_H
#define HEDDLE_JIT_TALLY_H

#include "qemu-device/simt/warp.h"

struct jit_tally {
    /* One for each word of the span. Allocated at first use, and all zero while it is empty. */
    uint32_t *sums;
    struct simt_span span;
    /* The part of the span that has been added to; or both zero. */
    uint64_t start, end;
    uint32_t pc;
    uint64_t additions;
    bool has_ended;
};

enum jit_tallied {
    JIT_NOT_TALLIED,
    JIT_TALLIED,
    /* Its part has grown, so accesses must be shown to it again. */
    JIT_TALLY_GREW,
};

/* For an amoadd.w whose result is unused. */
enum jit_tallied jit_tally_add(struct jit_tally *tally, struct simt_warp *warp,
                               const struct simt_op *op, uint32_t mask);
void jit_tally_flush(struct jit_tally *tally);
void jit_tally_end(struct jit_tally *tally);

/* Before an access of a few bytes at an address. */
void jit_tally_watch(struct jit_tally *tally, uint64_t address, bool write);
/* The same, and then cuts the counters out of the span around that address. */
void jit_tally_clip(struct jit_tally *tally, uint64_t address, bool write, struct simt_span *span);

#endif
