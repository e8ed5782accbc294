/* SPDX-License-Identifier: MIT */
/* Runs a compute unit's batches through a translation, in turns with the interpreter. */
#ifndef HEDDLE_JIT_RUNNER_H
#define HEDDLE_JIT_RUNNER_H

#include "qemu-device/jit/translation.h"

struct jit_kernel;
struct simt_unit;

/* A zeroed one is valid, and idle. */
struct jit_runner {
    struct simt_unit *unit;
    struct jit_kernel *kernel;
    struct jit_translation *translation;
    /* The frame, then the warps' states and the scratch memory. */
    struct jit_frame *frame;
    size_t capacity;
    /* How much of the frame has been zeroed for this launch. */
    size_t cleared;

    /* The batch in hand is in the frame, not in the interpreter's warps. */
    bool running;
    /* Its first ready warp stopped at a loop. */
    bool paused;
    /* The warp that last stopped at a loop that may be waiting, and in which batch. */
    unsigned paused_warp;
    uint64_t paused_batch;
    /* The interpreter has the batch only to switch lanes. This many more tries to take it back. */
    unsigned retries;
    /* Slices left to the interpreter since it had to take over; twice as many each time. */
    uint32_t respite;
    uint32_t last_respite;
    /* Which access faulted. */
    uint32_t fault_warp;
    uint32_t fault_order;
};

/* The kernel may be NULL. */
void jit_runner_start(struct jit_runner *runner, struct simt_unit *unit, struct jit_kernel *kernel);
void jit_runner_finish(struct jit_runner *runner);

/* With is_stalled, the last slice finished nothing, so a batch that has begun is taken over. */
void jit_runner_begin_slice(struct jit_runner *runner, bool is_stalled);
/* Runs for a few microseconds. False if it is the interpreter's turn. */
bool jit_runner_run(struct jit_runner *runner);
/* Lets the other warps go first. */
void jit_runner_pass_turn(struct jit_runner *runner);

/* helpers.c */
extern const jit_helper jit_helpers[JIT_HELPERS];
void jit_forget_sites(struct jit_runner *runner);

/* handover.c: moves the batch in hand from the frame to the interpreter's warps, and back. */
void jit_hand_to_interpreter(struct jit_runner *runner);
bool jit_take_from_interpreter(struct jit_runner *runner);
/* The point at which a warp was left, and the lanes on one of its paths. */
const struct jit_point *jit_point_of(const struct jit_runner *runner, unsigned warp);
uint32_t jit_lanes_on(const struct jit_runner *runner, unsigned warp, const struct jit_path *path);

#endif
