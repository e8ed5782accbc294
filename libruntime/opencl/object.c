// SPDX-License-Identifier: MIT
#include "libruntime/opencl/object.h"

#include <stdio.h>
#include <stdlib.h>

/* Destroyed objects keep their memory for a while, so that a stale handle is refused. */
#define QUARANTINE_SIZE 256

struct destructor {
    struct destructor *older;
    any_function function;
    void *user_data;
};

static void quarantine(struct object *object)
{
    static struct object *_Atomic recent[QUARANTINE_SIZE];
    static atomic_uint next;

    object->type = OBJECT_DESTROYED;
    free(atomic_exchange(&recent[next++ % QUARANTINE_SIZE], object));
}

static void dispose(struct task *task)
{
    struct object *object = CONTAINER_OF(task, struct object, count.disposal);

    /* Its last holder may have been a thread of the parent. */
    if (object_is_inherited(object, object->type))
        return;
    if (object->destroy)
        object->destroy(object);
    object_drop(object->owner);
    quarantine(object);
}

void *object_create(enum object_type type, void *owner, size_t size,
                    void (*destroy)(struct object *object))
{
    struct object *object = calloc(1, size);
    if (!object)
        return NULL;
    object->dispatch = &dispatch_table;
    object->type = type;
    object->owner = owner ? object_hold(owner) : NULL;
    object->claim = owner ? object->owner->claim : NULL;
    atomic_init(&object->references, 1);
    atomic_init(&object->count.holds, 1);
    object->destroy = destroy;
    object->count.disposal.run = dispose;
    return object;
}

void *object_deliver(void *handle, cl_int error, cl_int *errcode_ret)
{
    if (error)
        object_drop(handle);
    return error ? refuse(error, errcode_ret) : succeed(handle, errcode_ret);
}

bool object_refuse_inherited(void)
{
    static atomic_uint told_generation;

    if (atomic_exchange(&told_generation, process_generation) != process_generation)
        fputs("heddle: a forked child cannot use its parent's context, and needs a new one\n",
              stderr);
    return false;
}

bool object_retain(void *handle, enum object_type type)
{
    if (!object_exists(handle, type))
        return false;
    struct object *object = object_hold(handle);
    object->references++;
    return true;
}

bool object_release(void *handle, enum object_type type)
{
    if (object_is_inherited(handle, type))
        return true;
    if (!object_exists(handle, type))
        return false;
    struct object *object = handle;
    unsigned references = object->references;
    do {
        if (!references)
            return false;
    } while (!atomic_compare_exchange_weak(&object->references, &references, references - 1));
    object_drop(object);
    return true;
}

void *object_hold(void *handle)
{
    refcount_hold(&((struct object *)handle)->count);
    return handle;
}

void object_drop(void *handle)
{
    if (handle)
        refcount_drop(&((struct object *)handle)->count);
}

cl_int object_add_destructor(struct object *object, any_function function, void *user_data)
{
    if (!function)
        return CL_INVALID_VALUE;
    struct destructor *destructor = malloc(sizeof(*destructor));
    if (!destructor)
        return CL_OUT_OF_HOST_MEMORY;
    destructor->function = function;
    destructor->user_data = user_data;
    destructor->older = atomic_exchange(&object->destructors, destructor);
    return CL_SUCCESS;
}

void object_call_destructors(struct object *object)
{
    for (struct destructor *newest; (newest = object->destructors); free(newest)) {
        object->destructors = newest->older;
        if (object->type == OBJECT_CONTEXT)
            ((void (*)(cl_context, void *))newest->function)((cl_context)object, newest->user_data);
        else
            ((void (*)(cl_mem, void *))newest->function)((cl_mem)object, newest->user_data);
    }
}
