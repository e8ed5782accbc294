/* SPDX-License-Identifier: MIT */
/* What one warp did, reduced to what takes time. */
#ifndef HEDDLE_TIMING_TRACE_H
#define HEDDLE_TIMING_TRACE_H

#include <stdbool.h>
#include <stdint.h>

/* Values are numbered: none, the registers as in a set of them, and words of the stack. */
#define TRACE_NO_VALUE   0
#define TRACE_FIRST_SLOT 64
#define TRACE_VALUES     512

#define TRACE_SECTOR_SIZE 32

enum step_kind {
    STEP_ARITHMETIC,
    STEP_FREE,  /* a GPU would need no instruction: the value only changes its name */
    STEP_SPILL, /* free too, while there are registers for it */
    STEP_LOCAL,
    STEP_GLOBAL,
    STEP_BARRIER,
};

struct step {
    uint16_t reads[3];
    uint16_t write;
    uint8_t kind;  /* an enum step_kind */
    uint8_t class; /* an enum isa_class */
    /* How often an access goes through the load and store units. */
    uint16_t passes;
    /* What it takes from beyond the compute unit; of that, from DRAM; and from the link. */
    uint16_t sectors;
    uint16_t dram_sectors;
    uint32_t link_ps;
    /* Its number in the code. */
    uint32_t instruction;
};

/* A trace that outgrows its limit keeps evenly spaced stretches, which stand for the rest. */
struct trace {
    struct step *steps;
    uint32_t count;
    uint32_t capacity;
    /* It keeps one stretch in two to this power. */
    uint32_t thinning;
    /* Steps that it was given, kept or not. */
    uint64_t length;
};

/* False if memory ran out. */
bool trace_append(struct trace *trace, const struct step *step, uint32_t limit);

#endif
