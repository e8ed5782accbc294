// SPDX-License-Identifier: MIT
/* The range of a launch, and its division into work-groups. */
#include "libruntime/opencl/device.h"
#include "libruntime/opencl/kernel.h"

#include <string.h>

/* Enough warps to hide latency and to share the cost of starting a group. */
#define PREFERRED_GROUP_SIZE (8 * HEDDLE_WARP_SIZE)

static uint64_t group_item_count(const struct range *range)
{
    return (uint64_t)range->group_size[0] * range->group_size[1] * range->group_size[2];
}

/* The largest divisor of a size within a limit; if possible, one that is whole warps. */
static uint32_t best_divisor(uint64_t size, uint32_t limit)
{
    uint32_t divisor = smaller(size, limit);

    if (size % HEDDLE_WARP_SIZE == 0 && divisor >= HEDDLE_WARP_SIZE)
        return HEDDLE_WARP_SIZE * best_divisor(size / HEDDLE_WARP_SIZE, divisor / HEDDLE_WARP_SIZE);
    while (size % divisor)
        divisor--;
    return divisor;
}

/* x comes first, so that a warp's lanes touch neighbouring addresses. */
static void fit_group(struct range *range, uint32_t limit)
{
    for (unsigned i = 0; i < range->dimensions; i++) {
        range->group_size[i] = best_divisor(range->size[i], limit);
        limit /= range->group_size[i];
    }
}

static void choose_group(struct range *range, uint32_t limit, cl_uint compute_units)
{
    uint32_t wanted = smaller(PREFERRED_GROUP_SIZE, limit);

    /* A small range is cut finer, to reach every compute unit. */
    while (wanted > HEDDLE_WARP_SIZE && range_item_count(range) / wanted < compute_units)
        wanted /= 2;
    fit_group(range, wanted);
    /* With awkward sizes, groups that are too large are better than nearly empty warps. */
    if (group_item_count(range) < smaller(HEDDLE_WARP_SIZE / 2, range_item_count(range)))
        fit_group(range, limit);
}

static cl_int read_sizes(struct range *range, const struct range_request *request)
{
    uint64_t item_count = 1;
    bool overflows = false;

    if (request->dimensions < 1 || request->dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    *range = (struct range){
        .dimensions = request->dimensions, .size = {1, 1, 1}, .group_size = {1, 1, 1}};
    for (cl_uint i = 0; i < request->dimensions; i++) {
        range->size[i] = request->size ? request->size[i] : 0;
        range->offset[i] = request->offset ? request->offset[i] : 0;
        if (range->offset[i] > SIZE_MAX - range->size[i])
            return CL_INVALID_GLOBAL_OFFSET;
        overflows |= __builtin_mul_overflow(item_count, range->size[i], &item_count);
    }
    return overflows && range->size[2] ? CL_INVALID_GLOBAL_WORK_SIZE : CL_SUCCESS;
}

static bool group_is_valid(const struct range *range, const struct binary_kernel *code,
                           uint32_t limit)
{
    const uint32_t *required = code->required_group_size;

    for (unsigned i = 0; i < 3; i++) {
        uint32_t size = range->group_size[i];
        if (!size || size > limit || (range->size[i] % size && !code->is_non_uniform) ||
            (required[i] && required[i] != size))
            return false;
    }
    return group_item_count(range) <= limit;
}

cl_int range_resolve(struct range *range, const struct range_request *request,
                     const struct binary_kernel *code, cl_device_id device)
{
    const uint32_t *required = code->required_group_size;
    uint32_t limit = group_size_limit(code, device->card);

    cl_int error = read_sizes(range, request);
    if (error || !range_item_count(range))
        return error;

    for (cl_uint i = 0; request->group_size && i < range->dimensions; i++) {
        if (request->group_size[i] > device->card->info.max_group_size)
            return CL_INVALID_WORK_ITEM_SIZE;
        range->group_size[i] = request->group_size[i];
    }
    if (!request->group_size && required[0])
        memcpy(range->group_size, required, sizeof(range->group_size));
    else if (!request->group_size)
        choose_group(range, limit, device->compute_units);
    return group_is_valid(range, code, limit) ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}
