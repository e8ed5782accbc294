/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_OPENCL_KERNEL_H
#define HEDDLE_OPENCL_KERNEL_H

#include "libruntime/core/operations/launch.h"
#include "libruntime/opencl/program.h"
#include "uapi/heddle_isa.h"

/* A kernel's code for one device. */
struct variant {
    /* The program keeps it for as long as the kernel lives. NULL if nothing was built. */
    struct module *module;
    const struct binary_kernel *code;
};

struct argument {
    bool is_set;
    /* For a buffer, which may be NULL, an image or a pipe. It is not held. */
    cl_mem memory;
    /* Or a pointer into shared virtual memory: an allocation's, or else the process's own. */
    const void *shared;
    bool is_system;
    /* For a local pointer. */
    size_t local_size;
};

/* What CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM has said. */
enum system_use {
    SYSTEM_UNSAID,
    SYSTEM_UNUSED,
    SYSTEM_USED,
};

struct _cl_kernel {
    struct object object;
    cl_program program;
    /* One of the variants' code. They all have the same parameters. */
    const struct binary_kernel *signature;
    /* How many of those there are of each kind. */
    unsigned kind_counts[ARGUMENT_PIPE + 1];

    /* As OpenCL says, only one thread at a time may set these. */
    struct argument *arguments;
    /* Values and samplers, as they will lie in the argument block. */
    char *block;
    /* Pointers into shared virtual memory that the kernel reaches in other ways. */
    const void **indirect;
    size_t indirect_count;
    enum system_use system_use;

    /* One for each of the program's devices. */
    struct variant variants[];
};

/* A sub-device can also run what was built for its ancestors. NULL if there is no code. */
const struct variant *kernel_variant(cl_kernel kernel, cl_device_id device);
/* The same for a query, which may leave the device NULL if the kernel has only one. */
const struct variant *kernel_queried_variant(cl_kernel kernel, cl_device_id *device);

cl_int kernel_set_indirect(cl_kernel kernel, const void *const *pointers, size_t count);
/*
 * All the local memory of a work-group: the code's own variables, then the arguments' shares.
 * Given a launch, it also binds those.
 */
uint64_t kernel_lay_out_local(cl_kernel kernel, const struct binary_kernel *code,
                              struct launch *launch);

/* A range as the application gives it. Any of the arrays may be NULL. */
struct range_request {
    cl_uint dimensions;
    const size_t *offset;
    const size_t *size;
    const size_t *group_size;
};

/* Checks a request, and chooses a group size if it has none, unless the range is empty. */
cl_int range_resolve(struct range *range, const struct range_request *request,
                     const struct binary_kernel *code, cl_device_id device);

static inline uint64_t range_item_count(const struct range *range)
{
    return range->size[0] * range->size[1] * range->size[2];
}

static inline uint64_t warps_for(uint64_t items)
{
    return items / HEDDLE_WARP_SIZE + (items % HEDDLE_WARP_SIZE != 0);
}

#endif
