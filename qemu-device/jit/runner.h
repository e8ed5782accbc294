/* SPDX-License-Identifier: MIT */
/* The state that runner.c, helpers.c and handover.c share. */
#ifndef HEDDLE_JIT_RUNNER_H
#define HEDDLE_JIT_RUNNER_H

#include "qemu-device/jit/jit.h"
#include "qemu-device/jit/tally.h"
#include "qemu-device/jit/translation.h"

struct jit_runner {
    struct simt_unit *unit;
    struct jit_launch *launch;
    /* Which of the launch's variants the batch in hand needs, and that one's translation. */
    enum jit_part part;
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
    uint32_t backoff;
    uint32_t last_backoff;
    struct jit_tally tally;
    /* Which engine has been running since when, and what each has had of this slice. */
    bool is_interpreting;
    uint64_t since_ns;
    uint64_t interpreted_ns[JIT_PARTS];
    uint64_t translated_ns;
    /* The access that a helper is carrying out, while that may park the unit. */
    const struct jit_access *access;
    /* Which access faulted. */
    uint32_t fault_warp;
    uint32_t fault_order;
};

/* helpers.c */
extern const jit_helper jit_helpers[JIT_HELPERS];
void jit_forget_sites(struct jit_runner *runner);
void jit_copy_held_rows(struct jit_runner *runner);

/* trampoline.c: see struct jit_frame. */
void jit_trampoline_avx2(void);
void jit_trampoline_avx512(void);

/* handover.c: moves the batch in hand from the frame to the interpreter's warps, and back. */
void jit_hand_to_interpreter(struct jit_runner *runner);
bool jit_take_from_interpreter(struct jit_runner *runner);
/* The point at which a warp was left, and the lanes on one of its paths. */
const struct jit_safepoint *jit_safepoint_of(const struct jit_runner *runner, unsigned warp);
uint32_t jit_lanes_on(const struct jit_runner *runner, unsigned warp, const struct jit_path *path);

#endif
