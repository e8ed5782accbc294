// SPDX-License-Identifier: MIT
/*
 * Launching kernels. A launch takes a copy of the arguments and holds the code and the memory
 * objects, so the application may change or release the kernel as soon as the call returns.
 */
#include "libruntime/objects/device.h"
#include "libruntime/programs/kernel.h"
#include "libruntime/programs/printf.h"
#include "libruntime/programs/range.h"
#include "libruntime/tools/inspection.h"
#include "libruntime/tools/log.h"

#include <inttypes.h>

/* As on other GPUs, local memory comes in steps. */
#define LOCAL_GRANULE 128

struct launch {
    struct command command;
    /* Where the module's image lies on the card. */
    uint64_t image_address;
    /* For a kernel that prints, and only while it is free to run. */
    struct block printf_block;
    void *printf_buffer;
    struct inspection inspection;
};

static struct heddle_packet_launch *packet_of(const struct launch *launch)
{
    return (struct heddle_packet_launch *)launch->command.packet;
}

static cl_int open_printf_buffer(struct command *command)
{
    struct launch *launch = (struct launch *)command;

    launch->printf_buffer = block_allocate_mapped(&launch->printf_block, &command->port->client,
                                                  PLACE_COMMANDS, PRINTF_BUFFER_SIZE);
    if (!launch->printf_buffer)
        return CL_OUT_OF_HOST_MEMORY;
    printf_buffer_init(launch->printf_buffer, PRINTF_BUFFER_SIZE);
    packet_of(launch)->printf_buffer = launch->printf_block.address;
    return CL_SUCCESS;
}

static cl_int print_output(struct command *command)
{
    struct launch *launch = (struct launch *)command;
    struct printf_strings strings = {command->module->strings, command->module->binary->image_size,
                                     launch->image_address};

    if (!launch->printf_buffer)
        return CL_SUCCESS;
    const char *loss =
        printf_buffer_drain(launch->printf_buffer, PRINTF_BUFFER_SIZE, &strings, stdout);
    if (loss)
        context_report(command->event.context, "kernel %.512s lost some of its printf output: %s",
                       command->kernel_name, loss);
    return CL_SUCCESS;
}

static void close_printf_buffer(struct command *command)
{
    block_free(&((struct launch *)command)->printf_block);
}

static const struct command_steps printf_steps = {
    .before = open_printf_buffer,
    .after = print_output,
    .clean_up = close_printf_buffer,
};

static cl_int open_for_tool(struct command *command)
{
    if (!inspection_open(&((struct launch *)command)->inspection, command))
        return CL_OUT_OF_HOST_MEMORY;
    return module_find_kernel(command->module, command->kernel_name)->uses_printf
               ? open_printf_buffer(command)
               : CL_SUCCESS;
}

static cl_int conclude_for_tool(struct command *command)
{
    inspection_conclude(&((struct launch *)command)->inspection, command);
    return print_output(command);
}

static void close_for_tool(struct command *command)
{
    inspection_close(&((struct launch *)command)->inspection);
    close_printf_buffer(command);
}

/* Only a launch whose turn has come gets the memory for its results. */
static const struct command_steps tool_steps = {
    .before = open_for_tool,
    .after = conclude_for_tool,
    .clean_up = close_for_tool,
    .needs_completion = true,
};

/* One error code covers every shortage, so a message says which it is. */
static bool is_within(cl_kernel kernel, const char *resource, uint64_t needed, uint64_t limit)
{
    if (needed > limit)
        context_report(kernel->program->context,
                       "kernel %.512s needs %" PRIu64 " bytes of %s, and the limit is %" PRIu64,
                       kernel->arguments.signature->name, needed, resource, limit);
    return needed <= limit;
}

static bool fits_card(cl_kernel kernel, const struct variant *variant, const struct card *card)
{
    return is_within(kernel, "local memory",
                     arguments_local_size(&kernel->arguments, variant->code),
                     card->info.local_size) &&
           is_within(kernel, "private memory", variant->code->private_size,
                     card->info.private_size) &&
           is_within(kernel, "code", variant->module->binary->code_size,
                     active_tool ? HEDDLE_MAX_INSPECTED_CODE : HEDDLE_MAX_CODE_SIZE);
}

static void write_packet(struct launch *launch, const struct arguments *arguments,
                         const struct binary_kernel *code, const struct range *range)
{
    const struct binary *binary = launch->command.module->binary;
    cl_device_id device = launch->command.event.queue->device;
    struct heddle_packet_launch *packet = packet_of(launch);

    packet->code = launch->image_address + binary->code_offset;
    packet->code_size = binary->code_size;
    packet->entry = code->entry;
    packet->arguments = arguments_write(arguments, code, &launch->command);
    packet->dimensions = range->dimensions;
    for (unsigned i = 0; i < 3; i++) {
        packet->global_offset[i] = range->offset[i];
        packet->global_size[i] = range->size[i];
        packet->group_size[i] = range->group_size[i];
    }
    packet->local_size = align_up(arguments_local_size(arguments, code), LOCAL_GRANULE);
    packet->private_size = code->private_size;
    packet->max_compute_units = device->parent ? device->compute_units : 0;
}

static size_t extents_offset(const struct arguments *arguments)
{
    return align_up(arguments->payload_size, _Alignof(struct heddle_extent));
}

static void write_extents(struct launch *launch, const struct arguments *arguments,
                          const struct binary_kernel *code)
{
    struct heddle_extent *extents =
        (void *)((char *)command_payload(&launch->command) + extents_offset(arguments));

    packet_of(launch)->extents = command_address_of(&launch->command, extents);
    packet_of(launch)->extent_count =
        arguments_describe(arguments, code, &launch->command, extents);
}

static cl_int enqueue_launch(const struct request *request, const struct arguments *arguments,
                             const struct variant *variant, const struct range *range)
{
    struct command_plan plan = {
        .size = sizeof(struct launch),
        .steps = active_tool                  ? &tool_steps
                 : variant->code->uses_printf ? &printf_steps
                                              : NULL,
        .engine = ENGINE_COMPUTE,
        .opcode = HEDDLE_PACKET_LAUNCH,
        .packet_size = sizeof(struct heddle_packet_launch),
        .payload_size = arguments->payload_size,
        .max_uses = arguments->memory_count + arguments->indirect_count,
    };
    /* The timing model asks which cache serves each argument, and the checker where it ends. */
    bool has_extents = active_tool || card_preset(request->queue->device->card)->is_modelled;

    if (has_extents)
        plan.payload_size = extents_offset(arguments) +
                            (arguments->signature->argument_count + arguments->indirect_count) *
                                sizeof(struct heddle_extent);

    uint64_t image_address = module_load(variant->module, request->queue->port);
    if (!image_address)
        return CL_OUT_OF_RESOURCES;
    struct launch *launch = command_create(request, &plan);
    if (!launch)
        return CL_OUT_OF_HOST_MEMORY;
    launch->image_address = image_address;
    launch->command.module = object_hold(variant->module);
    launch->command.kernel_name = variant->code->name;
    write_packet(launch, arguments, variant->code, range);
    if (has_extents)
        write_extents(launch, arguments, variant->code);
    return command_enqueue(&launch->command, request);
}

static cl_int enqueue_kernel(const struct request *request, cl_kernel kernel,
                             const struct range_request *wanted)
{
    struct range range;

    cl_int error = request_check(request);
    if (error)
        return error;
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->program->context != request->queue->context)
        return CL_INVALID_CONTEXT;
    cl_device_id device = request->queue->device;
    const struct variant *variant = kernel_variant(kernel, device);
    if (!variant)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    if (!arguments_are_complete(&kernel->arguments, kernel->program->context))
        return CL_INVALID_KERNEL_ARGS;
    error = range_resolve(&range, wanted, variant->code, device);
    if (error)
        return error;

    if (!range.item_count)
        return enqueue_nothing(request);
    if (!fits_card(kernel, variant, device->card))
        return CL_OUT_OF_RESOURCES;
    return enqueue_launch(request, &kernel->arguments, variant, &range);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    LOG_CALL();
    struct request request = {
        command_queue, CL_COMMAND_NDRANGE_KERNEL, num_events_in_wait_list, event_wait_list, event,
        false};
    struct range_request range = {work_dim, global_work_offset, global_work_size, local_work_size};

    return enqueue_kernel(&request, kernel, &range);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                     cl_event *event)
{
    LOG_CALL();
    static const size_t one = 1;
    struct request request = {command_queue,   CL_COMMAND_TASK, num_events_in_wait_list,
                              event_wait_list, event,           false};

    return enqueue_kernel(&request, kernel, &(struct range_request){1, NULL, &one, &one});
}
