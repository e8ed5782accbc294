// SPDX-License-Identifier: MIT
#include "libruntime/memory/svm.h"

#include "libruntime/support/numbers.h"
#include "libruntime/tools/log.h"

#include <search.h>

#define GRAIN_FLAGS (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)

/* Those that touch are equal. No two allocations do, as each has a spare page after it. */
static int compare_ranges(const void *left, const void *right)
{
    const struct _cl_mem *a = left, *b = right;

    if ((uintptr_t)a->host_ptr + a->size < (uintptr_t)b->host_ptr)
        return -1;
    return (uintptr_t)b->host_ptr + b->size < (uintptr_t)a->host_ptr;
}

/* Hold the graph's lock. */
static cl_mem allocation_at(cl_context context, const void *pointer)
{
    struct _cl_mem point = {.host_ptr = (char *)pointer};
    cl_mem *found = (cl_mem *)tfind(&point, &context->shared, compare_ranges);

    return found ? *found : NULL;
}

bool svm_find(cl_context context, const void *pointer, struct place *place)
{
    graph_lock(context);
    cl_mem memory = allocation_at(context, pointer);
    if (memory)
        *place = (struct place){object_hold(memory),
                                linear((const char *)pointer - memory->host_ptr, memory->size)};
    graph_unlock(context);
    return memory;
}

static bool flags_make_sense(cl_svm_mem_flags flags)
{
    cl_svm_mem_flags access = flags & ~GRAIN_FLAGS;

    return (!access || (is_power_of_two(access) && (access & KERNEL_ACCESS_FLAGS))) &&
           (flags & GRAIN_FLAGS) != CL_MEM_SVM_ATOMICS;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    LOG_CALL();
    struct memory_plan plan = {.context = context,
                               .type = CL_MEM_OBJECT_BUFFER,
                               .flags = flags,
                               .size = size,
                               .is_shared = true};

    if (!object_is(context, OBJECT_CONTEXT) || !flags_make_sense(flags) || !size ||
        size > context_max_allocation(context) || (alignment & (alignment - 1)) ||
        alignment > HEDDLE_PAGE_SIZE)
        return NULL;
    cl_mem memory = memory_create(&plan, NULL);
    if (!memory) {
        /* The call has no way to say why. */
        context_report(context, "cannot allocate %zu bytes of shared virtual memory: %s", size,
                       flags & GRAIN_FLAGS ? "so much cannot be pinned; see 'ulimit -l'"
                                           : "there is no room in VRAM");
        return NULL;
    }
    graph_lock(context);
    bool is_known = tsearch(memory, &context->shared, compare_ranges);
    graph_unlock(context);
    if (is_known)
        return memory->host_ptr;
    object_drop(memory);
    return NULL;
}

void clSVMFree(cl_context context, void *svm_pointer)
{
    LOG_CALL();
    if (object_is_inherited(context, OBJECT_CONTEXT) || !object_is(context, OBJECT_CONTEXT) ||
        !svm_pointer)
        return;

    graph_lock(context);
    cl_mem memory = allocation_at(context, svm_pointer);
    bool is_start = memory && memory->host_ptr == svm_pointer;
    if (is_start)
        tdelete(memory, &context->shared, compare_ranges);
    graph_unlock(context);
    if (is_start)
        object_release(memory, OBJECT_MEMORY);
    else
        context_report(context, "clSVMFree was given %p, which is no allocation of the context",
                       svm_pointer);
}
