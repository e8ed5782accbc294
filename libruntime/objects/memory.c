// SPDX-License-Identifier: MIT
#include "libruntime/objects/memory.h"

#include "libruntime/memory/svm.h"
#include "libruntime/memory/transfer.h"
#include "libruntime/support/info.h"
#include "libruntime/support/numbers.h"
#include "libruntime/tools/log.h"
#include "libruntime/tools/written.h"

typedef void(CL_CALLBACK *memory_destructor)(cl_mem memobj, void *user_data);

static bool has_several(cl_mem_flags flags)
{
    return flags & (flags - 1);
}

static bool flags_make_sense(cl_mem_flags flags)
{
    return !(flags &
             ~(cl_mem_flags)(KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | HOST_POINTER_FLAGS)) &&
           !has_several(flags & KERNEL_ACCESS_FLAGS) && !has_several(flags & HOST_ACCESS_FLAGS) &&
           !((flags & CL_MEM_USE_HOST_PTR) && has_several(flags & HOST_POINTER_FLAGS));
}

/* An object may have fewer rights than its parent, but no more. */
static cl_int inherit_flags(cl_mem_flags *flags, cl_mem_flags parent)
{
    cl_mem_flags kernel = *flags & KERNEL_ACCESS_FLAGS, host = *flags & HOST_ACCESS_FLAGS;

    if (*flags & HOST_POINTER_FLAGS)
        return CL_INVALID_VALUE;
    if (kernel && (parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) & ~kernel))
        return CL_INVALID_VALUE;
    if (host && host != CL_MEM_HOST_NO_ACCESS && (parent & HOST_ACCESS_FLAGS & ~host))
        return CL_INVALID_VALUE;
    *flags |= parent & (HOST_POINTER_FLAGS | (kernel ? 0 : KERNEL_ACCESS_FLAGS) |
                        (host ? 0 : HOST_ACCESS_FLAGS));
    return CL_SUCCESS;
}

cl_int memory_check_plan(struct memory_plan *plan)
{
    if (!object_is(plan->context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (plan->properties && plan->properties[0])
        return CL_INVALID_PROPERTY;
    if (!flags_make_sense(plan->flags))
        return CL_INVALID_VALUE;
    bool needs_pointer = plan->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    cl_int error = plan->parent ? inherit_flags(&plan->flags, plan->parent->flags) : CL_SUCCESS;
    if (!error && needs_pointer != (plan->host_ptr != NULL))
        return CL_INVALID_HOST_PTR;
    return error;
}

static void destroy_memory(struct object *object)
{
    cl_mem memory = (cl_mem)object;
    any_function destructor;
    void *user_data;

    /* A callback may free the application's pages, so they are unpinned first. */
    mappings_free(memory);
    if (!memory->lender && memory->storage)
        storage_destroy(memory->storage);
    if (!memory->lender && memory->written)
        storage_destroy(memory->written);
    while (object_take_destructor(object, &destructor, &user_data))
        ((memory_destructor)destructor)(memory, user_data);
    object_drop(memory->lender);
    object_drop(memory->context);
}

static void borrow_storage(cl_mem memory, cl_mem lender, size_t offset)
{
    memory->lender = object_hold(lender);
    memory->storage = lender->storage;
    memory->written = lender->written;
    memory->origin = lender->origin + offset;
    memory->host_ptr = lender->host_ptr ? lender->host_ptr + offset : NULL;
}

/* The host writes fine-grained memory unseen, so the checker takes all of it as written. */
static cl_int create_shared_storage(cl_mem memory)
{
    bool is_fine_grained = memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;

    memory->storage = storage_create_shared(memory->context, memory->size, is_fine_grained);
    if (!memory->storage || (!is_fine_grained && !written_create(memory)))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    memory->host_ptr = storage_shared_pages(memory->storage);
    return CL_SUCCESS;
}

static cl_int borrow_shared_storage(cl_mem memory, struct place place)
{
    bool fits = memory->size <= place.memory->size - place.layout.offset;

    if (fits)
        borrow_storage(memory, place.memory, place.layout.offset);
    object_drop(place.memory);
    return fits ? CL_SUCCESS : CL_INVALID_BUFFER_SIZE;
}

static cl_int create_storage(cl_mem memory, void *host_ptr)
{
    struct place shared;

    if ((memory->flags & CL_MEM_USE_HOST_PTR) && svm_find(memory->context, host_ptr, &shared))
        return borrow_shared_storage(memory, shared);
    memory->storage = storage_create(memory->context, memory->flags, memory->size, host_ptr);
    if (!memory->storage || (!host_ptr && !written_create(memory)))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        memory->host_ptr = host_ptr;
    cl_int error = host_ptr ? upload_contents(memory, host_ptr, memory->size) : CL_SUCCESS;
    if (memory->host_ptr)
        storage_mark_pristine(memory->storage);
    return error;
}

void *memory_create(const struct memory_plan *plan, cl_int *errcode_ret)
{
    cl_int error = CL_SUCCESS;

    cl_mem memory = object_create(OBJECT_MEMORY, &plan->context->claim,
                                  larger(plan->object_size, sizeof(*memory)), destroy_memory);
    if (!memory)
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    claim_take(&plan->context->claim);
    memory->context = object_hold(plan->context);
    memory->type = plan->type;
    memory->flags = plan->flags;
    memory->size = plan->size;
    memory->has_properties = plan->properties;
    list_init(&memory->mappings);
    memory->parent = plan->parent;
    if (plan->parent)
        borrow_storage(memory, plan->parent, plan->offset);
    else if (plan->is_shared)
        error = create_shared_storage(memory);
    else
        error = create_storage(memory, plan->host_ptr);
    if (!error)
        return succeed(memory, errcode_ret);
    object_drop(memory);
    return refuse(error, errcode_ret);
}

cl_int clRetainMemObject(cl_mem memobj)
{
    LOG_CALL();
    return object_retain(memobj, OBJECT_MEMORY) ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

cl_int clReleaseMemObject(cl_mem memobj)
{
    LOG_CALL();
    return object_release(memobj, OBJECT_MEMORY) ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, memory_destructor pfn_notify,
                                        void *user_data)
{
    LOG_CALL();
    if (!object_is(memobj, OBJECT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    return object_add_destructor(&memobj->object, (any_function)pfn_notify, user_data);
}

static cl_uint count_mappings(cl_mem memory)
{
    if (object_is_inherited(memory, OBJECT_MEMORY))
        return memory->map_count;
    graph_lock(memory->context);
    cl_uint count = memory->map_count;
    graph_unlock(memory->context);
    return count;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
    LOG_CALL();
    static const cl_mem_properties end_of_list = 0;
    struct query query = {param_value_size, param_value, param_value_size_ret};

    if (!object_exists(memobj, OBJECT_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    switch (param_name) {
    case CL_MEM_TYPE:
        return answer_uint(query, memobj->type);
    case CL_MEM_FLAGS:
        return answer_ulong(query, memobj->flags);
    case CL_MEM_SIZE:
        return answer_size(query, memobj->size);
    case CL_MEM_HOST_PTR:
        return answer_pointer(query, memobj->host_ptr);
    case CL_MEM_MAP_COUNT:
        return answer_uint(query, count_mappings(memobj));
    case CL_MEM_REFERENCE_COUNT:
        return answer_uint(query, memobj->object.references);
    case CL_MEM_CONTEXT:
        return answer_pointer(query, memobj->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer_pointer(query, memobj->parent);
    case CL_MEM_OFFSET:
        return answer_size(query, memobj->type == CL_MEM_OBJECT_BUFFER && memobj->parent
                                      ? memobj->origin - memobj->parent->origin
                                      : 0);
    case CL_MEM_USES_SVM_POINTER:
        return answer_bool(query, storage_shared_pages(memobj->storage));
    case CL_MEM_PROPERTIES:
        return answer_bytes(query, &end_of_list, memobj->has_properties ? sizeof(end_of_list) : 0);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int check_migration(const struct request *request, cl_uint count, const cl_mem *objects,
                              cl_mem_migration_flags flags)
{
    cl_int error = request_check(request);
    if (error)
        return error;
    if (!count || !objects || (flags & ~MIGRATION_FLAGS))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count && !error; i++)
        error = request_check_memory(request, objects[i]);
    return error;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
                                  const cl_mem *mem_objects, cl_mem_migration_flags flags,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    LOG_CALL();
    struct request request = {command_queue,
                              CL_COMMAND_MIGRATE_MEM_OBJECTS,
                              num_events_in_wait_list,
                              event_wait_list,
                              event,
                              false};

    cl_int error = check_migration(&request, num_mem_objects, mem_objects, flags);
    if (error)
        return error;
    struct command *command =
        command_create(&request, &(struct command_plan){.max_uses = num_mem_objects});
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < num_mem_objects; i++)
        command_migrate(command, mem_objects[i], 0, mem_objects[i]->size, flags);
    return command_enqueue(command, &request);
}
