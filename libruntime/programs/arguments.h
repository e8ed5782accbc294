/* SPDX-License-Identifier: MIT */
/*
 * The arguments that a kernel has been given. Values and samplers are kept as they will lie in the
 * argument block; addresses are filled in for each launch. As OpenCL says, only one thread at a
 * time may set them, and they hold no reference to a memory object.
 */
#ifndef HEDDLE_RUNTIME_ARGUMENTS_H
#define HEDDLE_RUNTIME_ARGUMENTS_H

#include "compiler/compiler.h"
#include "libruntime/commands/command.h"

struct argument {
    bool is_set;
    /* For a buffer, which may be NULL, an image or a pipe. */
    cl_mem memory;
    /* Or a pointer into shared virtual memory. */
    const void *shared;
    /* For a local pointer. */
    size_t local_size;
};

struct arguments {
    const struct binary_kernel *signature;
    struct argument *list;
    char *block;
    /* What a launch needs: room for the block and image descriptors, and uses of memory. */
    size_t payload_size;
    unsigned memory_count;
    /* Pointers into shared virtual memory that the kernel reaches in other ways. */
    const void **indirect;
    size_t indirect_count;
};

/* Returns false if memory has run out. Either way, it must be finished. */
bool arguments_init(struct arguments *arguments, const struct binary_kernel *signature);
void arguments_finish(struct arguments *arguments);
/* Both are for the same kernel. False if memory has run out. */
bool arguments_copy(struct arguments *to, const struct arguments *from);

cl_int arguments_set(struct arguments *arguments, cl_context context, cl_uint index, size_t size,
                     const void *value);
cl_int arguments_set_shared(struct arguments *arguments, cl_context context, cl_uint index,
                            const void *pointer);
bool arguments_set_indirect(struct arguments *arguments, const void *const *pointers, size_t count);
/* Whether all are set, and no memory among them has been freed since. */
bool arguments_are_complete(const struct arguments *arguments, cl_context context);

/* The local memory of a work-group: the code's own variables, then the arguments' shares. */
uint64_t arguments_local_size(const struct arguments *arguments, const struct binary_kernel *code);

/* Writes a command's payload, and returns the device address of the argument block in it. */
uint64_t arguments_write(const struct arguments *arguments, const struct binary_kernel *code,
                         struct command *command);
/* Writes an extent for each piece of memory but a pipe, and returns how many there are. */
unsigned arguments_describe(const struct arguments *arguments, const struct binary_kernel *code,
                            const struct command *command, struct heddle_extent *extents);

#endif
