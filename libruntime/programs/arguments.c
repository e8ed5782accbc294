// SPDX-License-Identifier: MIT
#include "libruntime/programs/arguments.h"

#include "libruntime/images/image.h"
#include "libruntime/images/sampler.h"
#include "libruntime/memory/svm.h"
#include "libruntime/support/numbers.h"
#include "libruntime/tools/written.h"

#include <stdlib.h>
#include <string.h>

/* Kernels often cast a local pointer to a wider type than they declared. */
#define MIN_LOCAL_ALIGNMENT 16

_Static_assert(BLOCK_ALIGNMENT % BINARY_ARGUMENT_BLOCK_ALIGNMENT == 0,
               "a command's payload can start with an argument block");

static size_t descriptors_offset(const struct binary_kernel *signature)
{
    return align_up(signature->argument_block_size, _Alignof(struct heddle_image));
}

bool arguments_init(struct arguments *arguments, const struct binary_kernel *signature)
{
    *arguments = (struct arguments){
        .signature = signature,
        .list = calloc(signature->argument_count + 1UL, sizeof(*arguments->list)),
        .block = calloc(signature->argument_block_size + 1UL, 1),
        .payload_size = descriptors_offset(signature),
    };
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        enum argument_kind kind = signature->arguments[i].kind;
        if (kind == ARGUMENT_GLOBAL || kind == ARGUMENT_CONSTANT || kind == ARGUMENT_IMAGE ||
            kind == ARGUMENT_PIPE)
            arguments->memory_count++;
        if (kind == ARGUMENT_IMAGE)
            arguments->payload_size += sizeof(struct heddle_image);
    }
    return arguments->list && arguments->block;
}

void arguments_finish(struct arguments *arguments)
{
    free(arguments->block);
    free(arguments->list);
    free((void *)arguments->indirect);
}

bool arguments_copy(struct arguments *to, const struct arguments *from)
{
    memcpy(to->list, from->list, from->signature->argument_count * sizeof(*to->list));
    memcpy(to->block, from->block, from->signature->argument_block_size);
    return arguments_set_indirect(to, from->indirect, from->indirect_count);
}

/* Setting. */

static cl_int set_value(void *slot, size_t slot_size, size_t size, const void *value)
{
    if (size != slot_size)
        return CL_INVALID_ARG_SIZE;
    if (!value)
        return CL_INVALID_ARG_VALUE;
    memcpy(slot, value, size);
    return CL_SUCCESS;
}

static cl_int set_local(struct argument *argument, size_t size, const void *value)
{
    if (value)
        return CL_INVALID_ARG_VALUE;
    if (!size)
        return CL_INVALID_ARG_SIZE;
    argument->local_size = size;
    return CL_SUCCESS;
}

static cl_int set_buffer(struct argument *argument, cl_context context, size_t size,
                         const void *value)
{
    cl_mem buffer = NULL;

    cl_int error = set_value(&buffer, sizeof(cl_mem), size, value ? value : &(cl_mem){NULL});
    if (error)
        return error;
    if (buffer && (!memory_is_buffer(buffer) || buffer->context != context))
        return CL_INVALID_MEM_OBJECT;
    *argument = (struct argument){.memory = buffer};
    return CL_SUCCESS;
}

static cl_int set_image(struct argument *argument, const struct binary_argument *parameter,
                        cl_context context, size_t size, const void *value)
{
    cl_mem_flags forbidden = (parameter->access == ACCESS_READ_ONLY ? 0 : CL_MEM_READ_ONLY) |
                             (parameter->access == ACCESS_WRITE_ONLY ? 0 : CL_MEM_WRITE_ONLY);
    cl_mem image;

    cl_int error = set_value(&image, sizeof(cl_mem), size, value);
    if (error)
        return error;
    if (!memory_is_image(image) || image->context != context ||
        !image_suits_parameter(image, parameter->type_name))
        return CL_INVALID_MEM_OBJECT;
    if (image->flags & forbidden)
        return CL_INVALID_ARG_VALUE;
    argument->memory = image;
    return CL_SUCCESS;
}

static cl_int set_pipe(struct argument *argument, cl_context context, size_t size,
                       const void *value)
{
    cl_mem pipe;

    cl_int error = set_value(&pipe, sizeof(cl_mem), size, value);
    if (error)
        return error;
    if (!memory_is_pipe(pipe) || pipe->context != context)
        return CL_INVALID_MEM_OBJECT;
    argument->memory = pipe;
    return CL_SUCCESS;
}

static cl_int set_sampler(void *slot, cl_context context, size_t size, const void *value)
{
    cl_sampler sampler;

    cl_int error = set_value(&sampler, sizeof(cl_sampler), size, value ? value : &(cl_sampler){0});
    if (error)
        return error;
    if (!object_is(sampler, OBJECT_SAMPLER) || sampler->context != context)
        return CL_INVALID_SAMPLER;
    memcpy(slot, &sampler->bits, sizeof(sampler->bits));
    return CL_SUCCESS;
}

cl_int arguments_set(struct arguments *arguments, cl_context context, cl_uint index, size_t size,
                     const void *value)
{
    if (index >= arguments->signature->argument_count)
        return CL_INVALID_ARG_INDEX;
    const struct binary_argument *parameter = &arguments->signature->arguments[index];
    struct argument *argument = &arguments->list[index];
    char *slot = arguments->block + parameter->offset;
    cl_int error;

    if (parameter->kind == ARGUMENT_VALUE)
        error = set_value(slot, parameter->size, size, value);
    else if (parameter->kind == ARGUMENT_LOCAL)
        error = set_local(argument, size, value);
    else if (parameter->kind == ARGUMENT_IMAGE)
        error = set_image(argument, parameter, context, size, value);
    else if (parameter->kind == ARGUMENT_SAMPLER)
        error = set_sampler(slot, context, size, value);
    else if (parameter->kind == ARGUMENT_PIPE)
        error = set_pipe(argument, context, size, value);
    else
        error = set_buffer(argument, context, size, value);
    if (!error)
        argument->is_set = true;
    return error;
}

static bool is_shared_or_null(cl_context context, const void *pointer)
{
    struct place place = {0};
    bool is_valid = !pointer || svm_find(context, pointer, &place);

    object_drop(place.memory);
    return is_valid;
}

cl_int arguments_set_shared(struct arguments *arguments, cl_context context, cl_uint index,
                            const void *pointer)
{
    if (index >= arguments->signature->argument_count)
        return CL_INVALID_ARG_INDEX;
    enum argument_kind kind = arguments->signature->arguments[index].kind;
    if ((kind != ARGUMENT_GLOBAL && kind != ARGUMENT_CONSTANT) ||
        !is_shared_or_null(context, pointer))
        return CL_INVALID_ARG_VALUE;
    arguments->list[index] = (struct argument){.is_set = true, .shared = pointer};
    return CL_SUCCESS;
}

bool arguments_set_indirect(struct arguments *arguments, const void *const *pointers, size_t count)
{
    const void **copy = count ? (const void **)calloc(count, sizeof(*copy)) : NULL;

    if (count && !copy)
        return false;
    for (size_t i = 0; i < count; i++)
        copy[i] = pointers[i];
    free((void *)arguments->indirect);
    arguments->indirect = copy;
    arguments->indirect_count = count;
    return true;
}

bool arguments_are_complete(const struct arguments *arguments, cl_context context)
{
    for (uint32_t i = 0; i < arguments->signature->argument_count; i++) {
        const struct argument *argument = &arguments->list[i];
        if (!argument->is_set ||
            (argument->memory && !object_is(argument->memory, OBJECT_MEMORY)) ||
            !is_shared_or_null(context, argument->shared))
            return false;
    }
    return true;
}

/* Laying out. */

/* Moves *end past a local argument's share, and returns where the share starts. */
static uint64_t take_local(uint64_t *end, const struct binary_argument *parameter, size_t size)
{
    uint64_t mask = larger(parameter->pointee_alignment, MIN_LOCAL_ALIGNMENT) - 1;
    uint64_t start = saturating_add(*end, mask) & ~mask;

    *end = saturating_add(start, size);
    return start;
}

uint64_t arguments_local_size(const struct arguments *arguments, const struct binary_kernel *code)
{
    uint64_t end = code->local_size;

    for (uint32_t i = 0; i < code->argument_count; i++)
        if (code->arguments[i].kind == ARGUMENT_LOCAL)
            take_local(&end, &code->arguments[i], arguments->list[i].local_size);
    return end;
}

static uint64_t use_memory(struct command *command, cl_mem memory, bool only_reads)
{
    only_reads |= (memory->flags & CL_MEM_READ_ONLY) != 0;
    return command_use(command, memory, 0, memory->size, only_reads ? USE_READ : USE_READ_WRITE);
}

/* Reading a pipe changes it. */
static bool is_only_read(const struct binary_argument *parameter)
{
    return parameter->kind == ARGUMENT_CONSTANT ||
           (parameter->kind == ARGUMENT_IMAGE && parameter->access == ACCESS_READ_ONLY);
}

static uint64_t use_shared(struct command *command, const void *pointer, bool only_reads)
{
    struct place place;

    if (svm_find(command->event.context, pointer, &place)) {
        use_memory(command, place.memory, only_reads);
        object_drop(place.memory);
    }
    return (uintptr_t)pointer;
}

uint64_t arguments_write(const struct arguments *arguments, const struct binary_kernel *code,
                         struct command *command)
{
    char *block = command_payload(command);
    struct heddle_image *descriptor = (struct heddle_image *)(block + descriptors_offset(code));
    uint64_t local_end = code->local_size;

    memcpy(block, arguments->block, code->argument_block_size);
    for (uint32_t i = 0; i < code->argument_count; i++) {
        const struct binary_argument *parameter = &code->arguments[i];
        const struct argument *argument = &arguments->list[i];
        uint64_t address;

        if (parameter->kind == ARGUMENT_LOCAL)
            address = HEDDLE_VA_LOCAL + take_local(&local_end, parameter, argument->local_size);
        else if (argument->memory)
            address = use_memory(command, argument->memory, is_only_read(parameter));
        else if (argument->shared)
            address = use_shared(command, argument->shared, is_only_read(parameter));
        else
            continue;
        if (parameter->kind == ARGUMENT_IMAGE) {
            *descriptor = image_descriptor(argument->memory, address);
            address = command_address_of(command, descriptor++);
        }
        memcpy(block + parameter->offset, &address, sizeof(address));
    }
    for (size_t i = 0; i < arguments->indirect_count; i++)
        use_shared(command, arguments->indirect[i], false);
    return command_address_of(command, block);
}

static struct heddle_extent describe_memory(cl_mem memory, enum argument_kind kind,
                                            struct port *port)
{
    const struct block *block = storage_block(memory->storage, port);

    return (struct heddle_extent){
        .address = block ? block->address + memory->origin : 0,
        .size = memory->size,
        .kind = kind == ARGUMENT_IMAGE      ? HEDDLE_EXTENT_IMAGE
                : kind == ARGUMENT_CONSTANT ? HEDDLE_EXTENT_CONSTANT
                                            : HEDDLE_EXTENT_GLOBAL,
        .flags = (memory->flags & CL_MEM_READ_ONLY ? HEDDLE_EXTENT_READ_ONLY : 0) |
                 (memory->flags & CL_MEM_WRITE_ONLY ? HEDDLE_EXTENT_WRITE_ONLY : 0),
        .written = written_address(memory, port),
    };
}

/* All of the allocation that a pointer leads into. Nothing if that has been freed. */
static struct heddle_extent describe_shared(const void *pointer, enum argument_kind kind,
                                            const struct command *command)
{
    struct heddle_extent extent = {0};
    struct place place;

    if (svm_find(command->event.context, pointer, &place)) {
        extent = describe_memory(place.memory, kind, command->port);
        object_drop(place.memory);
    }
    return extent;
}

unsigned arguments_describe(const struct arguments *arguments, const struct binary_kernel *code,
                            const struct command *command, struct heddle_extent *extents)
{
    uint64_t local_end = code->local_size;
    unsigned count = 0;

    for (uint32_t i = 0; i < code->argument_count; i++) {
        const struct binary_argument *parameter = &code->arguments[i];
        const struct argument *argument = &arguments->list[i];

        if (parameter->kind == ARGUMENT_LOCAL)
            extents[count] = (struct heddle_extent){
                HEDDLE_VA_LOCAL + take_local(&local_end, parameter, argument->local_size),
                argument->local_size, .kind = HEDDLE_EXTENT_LOCAL};
        else if (argument->memory && parameter->kind != ARGUMENT_PIPE)
            extents[count] = describe_memory(argument->memory, parameter->kind, command->port);
        else if (argument->shared)
            extents[count] = describe_shared(argument->shared, parameter->kind, command);
        else
            continue;
        extents[count++].argument = i;
    }
    for (size_t i = 0; i < arguments->indirect_count; i++) {
        extents[count] = describe_shared(arguments->indirect[i], ARGUMENT_GLOBAL, command);
        extents[count++].argument = HEDDLE_NO_ARGUMENT;
    }
    return count;
}
