// SPDX-License-Identifier: MIT
/* Native kernels: functions of the application that run as commands, on the runtime's threads. */
#include "libruntime/opencl/enqueue.h"

#include <string.h>

typedef void(CL_CALLBACK *native_function)(void *arguments);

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
    unsigned mapped = 0;

    for (; mapped < command->use_count; mapped++) {
        const struct view *view = &command->uses[mapped].view;
        char *pointer = allocation_map(view->allocation, command->client);
        if (!pointer)
            break;
        pointer += view->layout.offset;
        memcpy(native->block + native->offsets[mapped], &pointer, sizeof(pointer));
    }
    if (mapped == command->use_count)
        native->function(native->block);
    for (unsigned i = 0; i < mapped; i++)
        allocation_unmap(command->uses[i].view.allocation, command->client);
    return mapped == command->use_count ? 0 : -ENOMEM;
}

/* A buffer, which may be NULL, whose pointer is to go at an offset in the block. */
static cl_int check_buffer(cl_mem buffer, cl_context context, size_t offset, size_t block_size)
{
    if (saturating_add(offset, sizeof(void *)) > block_size)
        return CL_INVALID_VALUE;
    if (buffer && !memory_is_buffer(buffer))
        return CL_INVALID_MEM_OBJECT;
    return buffer && buffer->context != context ? CL_INVALID_CONTEXT : CL_SUCCESS;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, native_function user_func, void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint num_events,
                             const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    static const struct command_steps steps = {.prepare = call_function};
    struct request request = {queue, CL_COMMAND_NATIVE_KERNEL, num_events, wait_list, event, false};
    size_t block_offset = align_up(sizeof(struct native_kernel) + num_mem_objects * sizeof(size_t),
                                   _Alignof(max_align_t));
    struct command_plan plan = {COMMAND_HOST_CALL, .steps = &steps, .size = block_offset + cb_args,
                                .max_uses = num_mem_objects};

    cl_int error = request_check(&request);
    if (error)
        return error;
    if (!user_func || !args != !cb_args || !num_mem_objects != !mem_list ||
        !num_mem_objects != !args_mem_loc)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < num_mem_objects && !error; i++)
        error = check_buffer(mem_list[i], queue->context,
                             (uintptr_t)args_mem_loc[i] - (uintptr_t)args, cb_args);
    if (error)
        return error;

    struct native_kernel *native =
        cb_args <= PTRDIFF_MAX ? command_create(client_of(&request), &plan) : NULL;
    if (!native)
        return CL_OUT_OF_HOST_MEMORY;
    native->function = user_func;
    native->block = cb_args ? memcpy((char *)native + block_offset, args, cb_args) : NULL;
    for (cl_uint i = 0; native->block && i < num_mem_objects; i++) {
        size_t offset = (uintptr_t)args_mem_loc[i] - (uintptr_t)args;

        memset(native->block + offset, 0, sizeof(void *));
        if (mem_list[i]) {
            struct view view = view_of_range(mem_list[i], 0, mem_list[i]->size);

            native->offsets[native->command.use_count] = offset;
            command_use(&native->command, &view, USE_READ_WRITE);
        }
    }
    return enqueue(&request, &native->command);
}
