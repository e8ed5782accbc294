// SPDX-License-Identifier: MIT
/* Not swapcontext(), which makes a system call at each switch and carries the signal mask along. */
#include "qemu-device/simt/fiber.h"

#include <stddef.h>
#include <sys/mman.h>

/* As much as a thread has, since translated code may have large frames. Few pages are touched. */
#define STACK_SIZE (8U << 20)
#define GUARD_SIZE (64U << 10)

/* What switch_stacks() pops on a new stack. */
struct first_frame {
    uint64_t saved_registers[6];
    void (*entry)(void **other_side, void (*function)(void *argument), void *argument);
    /* Null, which ends a backtrace. */
    void *return_address;
};

/* Saves what the System V ABI has a callee save. A new stack's entry gets the same arguments. */
__attribute__((naked)) static void switch_stacks(void **other_side,
                                                 void (*function)(void *argument), void *argument)
{
    __asm__(".irp r, rbp, rbx, r12, r13, r14, r15\n"
            "push %\\r\n"
            ".endr\n"
            "mov (%rdi), %rax\n"
            "mov %rsp, (%rdi)\n"
            "mov %rax, %rsp\n"
            ".irp r, r15, r14, r13, r12, rbx, rbp\n"
            "pop %\\r\n"
            ".endr\n"
            "ret\n");
}

static void enter(void **other_side, void (*function)(void *argument), void *argument)
{
    function(argument);
    switch_stacks(other_side, NULL, NULL);
}

static uint8_t *map_stack(void)
{
    uint8_t *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    if (stack == MAP_FAILED)
        return NULL;
    madvise(stack, STACK_SIZE, MADV_NOHUGEPAGE);
    if (mprotect(stack, GUARD_SIZE, PROT_NONE) == 0)
        return stack;
    munmap(stack, STACK_SIZE);
    return NULL;
}

bool fiber_start(struct fiber *fiber, void (*function)(void *argument), void *argument)
{
    fiber->stack = fiber->stack ?: map_stack();
    if (!fiber->stack)
        return false;

    struct first_frame *frame = (struct first_frame *)(fiber->stack + STACK_SIZE) - 1;
    *frame = (struct first_frame){.entry = enter};
    fiber->other_side = frame;
    switch_stacks(&fiber->other_side, function, argument);
    return true;
}

void fiber_suspend(struct fiber *fiber)
{
    fiber->is_suspended = true;
    switch_stacks(&fiber->other_side, NULL, NULL);
}

void fiber_resume(struct fiber *fiber)
{
    fiber->is_suspended = false;
    switch_stacks(&fiber->other_side, NULL, NULL);
}

void fiber_discard(struct fiber *fiber)
{
    if (fiber->stack)
        munmap(fiber->stack, STACK_SIZE);
    *fiber = (struct fiber){0};
}
