// SPDX-License-Identifier: MIT
/* A kernel's stack is its deepest chain of frames. check.c has seen to it that there is one. */
#include "compiler/helper/passes/functions.h"
#include "uapi/heddle_mmu.h"

#define WINDOW_SIZE (0 - HEDDLE_VA_PRIVATE)
/* That of long16, which the code generator may give a temporary in a frame that it can realign. */
#define LARGEST_TYPE_ALIGNMENT 128

/* How far a function may lower the stack pointer to align its frame. */
static uint64_t realignment(LLVMValueRef function)
{
    unsigned alignment = frame_alignment(function);
    if (alignment <= STACK_ALIGNMENT)
        return 0;
    return align_up(alignment, LARGEST_TYPE_ALIGNMENT) - STACK_ALIGNMENT;
}

/* A record holds the size of its frame until it is visited, and that of its stack afterwards. */
static uint64_t stack_size(const struct function_table *table, LLVMValueRef function)
{
    struct function_record *record = function_table_find(table, function);
    if (!record)
        return 0;
    if (record->visit == UNVISITED) {
        record->visit = VISITED;
        uint64_t deepest = 0;
        FOR_EACH_INSTRUCTION (instruction, function) {
            uint64_t size = stack_size(table, callee_of(instruction));
            deepest = size > deepest ? size : deepest;
        }
        record->stack_size += realignment(function) + deepest;
    }
    return record->stack_size;
}

void measure_stacks(struct job *job, LLVMModuleRef module, struct kernel_list *kernels)
{
    if (job->frames.failed)
        job_error(job, "out of memory");
    struct function_table table = function_table_create(module);
    const struct frame *frames = (const struct frame *)job->frames.data;
    for (size_t i = 0; i < job->frames.size / sizeof(*frames); i++)
        function_table_find(&table, frames[i].function)->stack_size =
            align_up(frames[i].size, STACK_ALIGNMENT);

    for (size_t i = 0; i < kernels->count; i++) {
        struct kernel *kernel = &kernels->items[i];
        uint64_t size = stack_size(&table, kernel->entry);
        if (size > WINDOW_SIZE)
            job_error(job, "the private variables of kernel '%s' are far beyond the limit of 1 MiB",
                      name_of(kernel->entry));
        kernel->note.private_size = size;
    }
    function_table_destroy(&table);
}
