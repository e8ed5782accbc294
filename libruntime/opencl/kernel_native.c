// SPDX-License-Identifier: MIT
/* Native kernels: functions of the application that run as commands, on the runtime's threads. */
#include "libruntime/opencl/enqueue.h"

#include <string.h>

typedef void(CL_CALLBACK *native_function)(void *arguments);

/* The arguments as the application gives them. */
struct native_arguments {
    const char *block;
    size_t size;
    cl_uint buffer_count;
    const cl_mem *buffers;
    const void **places;
};

struct native_kernel {
    struct command command;
    native_function function;
    /* A copy, which follows the offsets; or NULL if there are no arguments. */
    char *block;
    /* For each of the command's uses, where in the block its pointer goes. */
    size_t offsets[];
};

static int call_function(struct command *command)
{
    struct native_kernel *native = (struct native_kernel *)command;

    for (unsigned i = 0; i < command->use_count; i++) {
        const struct view *view = &command->uses[i].view;
        char *pointer = allocation_map(view->allocation, command->client);
        if (!pointer)
            return -ENOMEM;
        pointer += view->layout.offset;
        memcpy(native->block + native->offsets[i], &pointer, sizeof(pointer));
    }
    native->function(native->block);
    return 0;
}

static size_t offset_of_buffer(const struct native_arguments *arguments, cl_uint index)
{
    return (uintptr_t)arguments->places[index] - (uintptr_t)arguments->block;
}

static cl_int check_arguments(const struct native_arguments *arguments, cl_context context)
{
    if (!arguments->block != !arguments->size || !arguments->buffer_count != !arguments->buffers ||
        !arguments->buffer_count != !arguments->places)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < arguments->buffer_count; i++) {
        cl_mem buffer = arguments->buffers[i];
        size_t offset = offset_of_buffer(arguments, i);
        if (offset > arguments->size || arguments->size - offset < sizeof(void *))
            return CL_INVALID_VALUE;
        if (buffer && !memory_is_buffer(buffer))
            return CL_INVALID_MEM_OBJECT;
        if (buffer && buffer->context != context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

static void copy_arguments(struct native_kernel *native, const struct native_arguments *arguments)
{
    memcpy(native->block, arguments->block, arguments->size);
    for (cl_uint i = 0; i < arguments->buffer_count; i++) {
        cl_mem buffer = arguments->buffers[i];
        size_t offset = offset_of_buffer(arguments, i);

        memset(native->block + offset, 0, sizeof(void *));
        if (buffer) {
            struct view view = view_of_range(buffer, 0, buffer->size);

            native->offsets[native->command.use_count] = offset;
            command_use(&native->command, &view, USE_READ_WRITE);
        }
    }
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, native_function user_func, void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint num_events,
                             const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    static const struct command_steps steps = {.prepare = call_function};
    struct request request = {queue, CL_COMMAND_NATIVE_KERNEL, num_events, wait_list, event, false};
    struct native_arguments arguments = {args, cb_args, num_mem_objects, mem_list, args_mem_loc};
    size_t block_offset = align_up(sizeof(struct native_kernel) + num_mem_objects * sizeof(size_t),
                                   _Alignof(max_align_t));
    struct command_plan plan = {COMMAND_HOST_CALL, .steps = &steps, .size = block_offset + cb_args,
                                .max_uses = num_mem_objects};

    cl_int error = request_check(&request);
    if (!error)
        error = user_func ? check_arguments(&arguments, queue->context) : CL_INVALID_VALUE;
    if (error)
        return error;

    struct native_kernel *native =
        cb_args <= PTRDIFF_MAX ? command_create(client_of(&request), &plan) : NULL;
    if (!native)
        return CL_OUT_OF_HOST_MEMORY;
    native->function = user_func;
    native->block = cb_args ? (char *)native + block_offset : NULL;
    if (cb_args)
        copy_arguments(native, &arguments);
    return enqueue(&request, &native->command);
}
