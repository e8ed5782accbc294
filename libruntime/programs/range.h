/* SPDX-License-Identifier: MIT */
/* The range of a launch, and its division into work-groups. */
#ifndef HEDDLE_RUNTIME_RANGE_H
#define HEDDLE_RUNTIME_RANGE_H

#include "compiler/compiler.h"
#include "libruntime/support/opencl.h"
#include "uapi/heddle_isa.h"

/* As the application gives it. Any of the arrays may be NULL. */
struct range_request {
    cl_uint dimensions;
    const size_t *offset;
    const size_t *size;
    const size_t *group_size;
};

/* Dimensions that are not used have sizes of 1 and an offset of 0. */
struct range {
    cl_uint dimensions;
    uint64_t offset[3];
    uint64_t size[3];
    uint32_t group_size[3];
    /* The product of the sizes. If it is 0, no group size has been worked out. */
    uint64_t item_count;
};

static inline uint64_t warps_for(uint64_t items)
{
    return items / HEDDLE_WARP_SIZE + (items % HEDDLE_WARP_SIZE != 0);
}

/* The most work-items that a group of this kernel may have. */
uint32_t group_size_limit(const struct binary_kernel *code, cl_device_id device);

/* Checks a request, and chooses a group size if it has none. */
cl_int range_resolve(struct range *range, const struct range_request *request,
                     const struct binary_kernel *code, cl_device_id device);

#endif
