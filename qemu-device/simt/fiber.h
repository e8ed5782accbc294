/* SPDX-License-Identifier: MIT */
/* A function that runs on a stack of its own, so that it can be suspended, and resumed by any
 * thread. */
#ifndef HEDDLE_SIMT_FIBER_H
#define HEDDLE_SIMT_FIBER_H

#include <stdbool.h>
#include <stdint.h>

/* It starts as zeroed memory. */
struct fiber {
    /* Mapped at first use. */
    uint8_t *stack;
    /* The stack pointer of whichever side is not running: the fiber, or its caller. */
    void *other_side;
    bool is_suspended;
};

/* Runs a function until it returns or suspends. False, having done nothing, if memory ran out. */
bool fiber_start(struct fiber *fiber, void (*function)(void *argument), void *argument);
/* From within. It returns on the thread that resumes it, if any does. */
void fiber_suspend(struct fiber *fiber);
void fiber_resume(struct fiber *fiber);
/* Frees the stack. A suspended function is just dropped, so it must hold no lock or allocation. */
void fiber_discard(struct fiber *fiber);

#endif
