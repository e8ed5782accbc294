// SPDX-License-Identifier: MIT
/* The commands that take pointers to shared virtual memory. */
#include "libruntime/memory/svm.h"
#include "libruntime/memory/transfer.h"
#include "libruntime/support/numbers.h"
#include "libruntime/tools/log.h"

#include <string.h>

typedef void(CL_CALLBACK *svm_deallocator)(cl_command_queue queue, cl_uint count, void *pointers[],
                                           void *user_data);

/* A place has no memory if its pointer is an ordinary one. Otherwise the caller holds that. */
static struct place locate(const struct request *request, const void *pointer)
{
    struct place place = {0};

    svm_find(request->queue->context, pointer, &place);
    return place;
}

static bool holds(struct place place, size_t size)
{
    return place.memory && size <= place.memory->size - place.layout.offset;
}

/* Freeing. */

struct disposal {
    struct command command;
    svm_deallocator deallocator;
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static cl_int free_pointers(struct command *command)
{
    struct disposal *self = (struct disposal *)command;

    if (self->deallocator)
        self->deallocator(command->event.queue, self->count, self->pointers, self->user_data);
    for (cl_uint i = 0; i < self->count && !self->deallocator; i++)
        clSVMFree(command->event.context, self->pointers[i]);
    return CL_SUCCESS;
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers,
                        void *svm_pointers[], svm_deallocator pfn_free_func, void *user_data,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event)
{
    LOG_CALL();
    static const struct command_steps steps = {
        .before = free_pointers, .needs_completion = true, .calls_application = true};
    struct request request = {
        command_queue, CL_COMMAND_SVM_FREE, num_events_in_wait_list, event_wait_list, event, false};
    struct command_plan plan = {.size = sizeof(struct disposal) + num_svm_pointers * sizeof(void *),
                                .steps = &steps};

    if (object_is_inherited(command_queue, OBJECT_QUEUE))
        return event_skip_command(command_queue, request.type, event);
    cl_int error = request_check(&request);
    if (error)
        return error;
    if (!num_svm_pointers != !svm_pointers)
        return CL_INVALID_VALUE;
    struct disposal *disposal = command_create(&request, &plan);
    if (!disposal)
        return CL_OUT_OF_HOST_MEMORY;
    disposal->deallocator = pfn_free_func;
    disposal->user_data = user_data;
    for (; disposal->count < num_svm_pointers; disposal->count++)
        disposal->pointers[disposal->count] = svm_pointers[disposal->count];
    return command_enqueue(&disposal->command, &request);
}

/* Copying and filling. */

struct host_copy {
    struct command command;
    void *to;
    const void *from;
    size_t size;
};

static cl_int copy_in_host(struct command *command)
{
    const struct host_copy *self = (struct host_copy *)command;

    model_clock_charge(command, HOST_COPIES, self->size);
    memcpy(self->to, self->from, self->size);
    return CL_SUCCESS;
}

static cl_int enqueue_host_copy(const struct request *request, void *to, const void *from,
                                size_t size)
{
    static const struct command_steps steps = {
        .before = copy_in_host, .needs_completion = true, .calls_application = true};
    static const struct command_plan plan = {.size = sizeof(struct host_copy), .steps = &steps};

    struct host_copy *copy = command_create(request, &plan);
    if (!copy)
        return CL_OUT_OF_HOST_MEMORY;
    copy->to = to;
    copy->from = from;
    copy->size = size;
    return command_enqueue(&copy->command, request);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
    LOG_CALL();
    struct request request = {
        command_queue, CL_COMMAND_SVM_MEMCPY, num_events_in_wait_list, event_wait_list,
        event,         blocking_copy};
    const size_t box[] = {size, 1, 1};

    cl_int error = request_check(&request);
    if (error)
        return error;
    if (!size)
        return enqueue_nothing(&request);
    if (!dst_ptr || !src_ptr)
        return CL_INVALID_VALUE;

    struct place to = locate(&request, dst_ptr), from = locate(&request, src_ptr);
    if (smaller((uintptr_t)dst_ptr - (uintptr_t)src_ptr, (uintptr_t)src_ptr - (uintptr_t)dst_ptr) <
        size)
        error = CL_MEM_COPY_OVERLAP;
    else if ((to.memory && !holds(to, size)) || (from.memory && !holds(from, size)))
        error = CL_INVALID_VALUE;
    else if (to.memory && from.memory)
        error = enqueue_copy(&request, to, from, box);
    else if (to.memory)
        error = enqueue_write(&request, to, src_ptr, linear(0, size), box);
    else if (from.memory)
        error = enqueue_read(&request, from, dst_ptr, linear(0, size), box);
    else
        error = enqueue_host_copy(&request, dst_ptr, src_ptr, size);
    object_drop(to.memory);
    object_drop(from.memory);
    return error;
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    LOG_CALL();
    struct request request = {
        command_queue, CL_COMMAND_SVM_MEMFILL, num_events_in_wait_list, event_wait_list, event,
        false};

    cl_int error = request_check(&request);
    if (error)
        return error;
    if (!pattern_suits(pattern, pattern_size, (uintptr_t)svm_ptr, size))
        return CL_INVALID_VALUE;
    if (!size)
        return enqueue_nothing(&request);

    struct place place = locate(&request, svm_ptr);
    error = holds(place, size)
                ? enqueue_fill(&request, place, (size_t[]){size, 1, 1}, pattern, pattern_size)
                : CL_INVALID_VALUE;
    object_drop(place.memory);
    return error;
}

/* Mapping and migrating. */

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event *event_wait_list, cl_event *event)
{
    LOG_CALL();
    struct request request = {
        command_queue, CL_COMMAND_SVM_MAP, num_events_in_wait_list, event_wait_list,
        event,         blocking_map};

    cl_int error = request_check(&request);
    if (error)
        return error;
    struct place place = locate(&request, svm_ptr);
    if (size && holds(place, size))
        enqueue_map(&request, place, (size_t[]){size, 1, 1}, flags, &error);
    else
        error = CL_INVALID_VALUE;
    object_drop(place.memory);
    return error;
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event)
{
    LOG_CALL();
    struct request request = {
        command_queue, CL_COMMAND_SVM_UNMAP, num_events_in_wait_list, event_wait_list, event,
        false};

    if (object_is_inherited(command_queue, OBJECT_QUEUE))
        return event_skip_command(command_queue, request.type, event);
    cl_int error = request_check(&request);
    if (error)
        return error;
    struct place place = locate(&request, svm_ptr);
    error = place.memory ? enqueue_unmap(&request, place.memory, svm_ptr) : CL_INVALID_VALUE;
    object_drop(place.memory);
    return error;
}

/* A size of zero stands for all of the allocation. */
static bool add_migrant(struct command *command, const struct request *request, const void *pointer,
                        size_t size, cl_mem_migration_flags flags)
{
    struct place place = locate(request, pointer);
    bool is_valid = holds(place, size);

    if (is_valid)
        command_migrate(command, place.memory, size ? place.layout.offset : 0,
                        size ? size : place.memory->size, flags);
    object_drop(place.memory);
    return is_valid;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    LOG_CALL();
    struct request request = {
        command_queue, CL_COMMAND_SVM_MIGRATE_MEM, num_events_in_wait_list, event_wait_list, event,
        false};

    cl_int error = request_check(&request);
    if (error)
        return error;
    if (!num_svm_pointers || !svm_pointers || (flags & ~MIGRATION_FLAGS))
        return CL_INVALID_VALUE;
    struct command *command =
        command_create(&request, &(struct command_plan){.max_uses = num_svm_pointers});
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < num_svm_pointers; i++) {
        if (!add_migrant(command, &request, svm_pointers[i], sizes ? sizes[i] : 0, flags)) {
            command_abandon(command);
            return CL_INVALID_VALUE;
        }
    }
    return command_enqueue(command, &request);
}
