// SPDX-License-Identifier: MIT
/*
 * Shared virtual memory. Each allocation is a buffer that the application knows only by its
 * address, so commands treat it as they do any other. Any other pointer is to system memory, which
 * the card reaches by faulting.
 */
#include "libruntime/opencl/memory.h"

#define GRAIN_FLAGS (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)

/* Hold the context's lock. */
static cl_mem allocation_at(cl_context context, const void *pointer)
{
    struct interval *range = intervals_find(&context->shared, (uintptr_t)pointer, 1);

    return range ? CONTAINER_OF(range, struct _cl_mem, shared_range) : NULL;
}

struct place svm_find(cl_context context, const void *pointer)
{
    struct place place = {0};

    pthread_mutex_lock(&context->lock);
    cl_mem memory = allocation_at(context, pointer);
    if (memory)
        place = (struct place){object_hold(memory),
                               linear((const char *)pointer - memory->host_ptr, memory->size)};
    pthread_mutex_unlock(&context->lock);
    return place;
}

bool svm_is_valid(cl_context context, const void *pointer)
{
    cl_mem memory = pointer ? svm_find(context, pointer).memory : NULL;

    object_drop(memory);
    return memory || !pointer;
}

bool svm_takes_any_pointer(cl_context context)
{
    for (unsigned i = 0; i < context->core.client_count; i++)
        if (card_recovers_faults(context->core.clients[i]->card))
            return true;
    return false;
}

static bool flags_make_sense(cl_svm_mem_flags flags)
{
    cl_svm_mem_flags access = flags & ~GRAIN_FLAGS;

    return (!access || (is_power_of_two(access) && (access & KERNEL_ACCESS_FLAGS))) &&
           (flags & GRAIN_FLAGS) != CL_MEM_SVM_ATOMICS;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    OBSERVE_CALL();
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
        context_report(&context->core, "cannot allocate %zu bytes of shared virtual memory: %s",
                       size,
                       flags & GRAIN_FLAGS ? "so much cannot be pinned; see 'ulimit -l'"
                                           : "there is not enough host memory");
        return NULL;
    }
    /* No two overlap, as each has a spare page after it. */
    memory->shared_range =
        (struct interval){(uintptr_t)memory->host_ptr, (uintptr_t)memory->host_ptr + size + 1};
    pthread_mutex_lock(&context->lock);
    bool is_known = intervals_add(&context->shared, &memory->shared_range);
    pthread_mutex_unlock(&context->lock);
    if (is_known)
        return memory->host_ptr;
    object_drop(memory);
    return NULL;
}

void clSVMFree(cl_context context, void *svm_pointer)
{
    OBSERVE_CALL();
    if (object_is_inherited(context, OBJECT_CONTEXT) || !object_is(context, OBJECT_CONTEXT) ||
        !svm_pointer)
        return;

    pthread_mutex_lock(&context->lock);
    cl_mem memory = allocation_at(context, svm_pointer);
    bool is_start = memory && memory->host_ptr == svm_pointer;
    if (is_start)
        intervals_remove(&context->shared, &memory->shared_range);
    pthread_mutex_unlock(&context->lock);
    memory_give_up(is_start ? memory : NULL);
    if (is_start)
        object_release(memory, OBJECT_MEMORY);
    else
        context_report(&context->core,
                       "clSVMFree was given %p, which is no allocation of the context",
                       svm_pointer);
}
