// SPDX-License-Identifier: MIT
/* How a kernel's work-groups divide into sub-groups, which are the card's warps. */
#include "libruntime/opencl/device.h"
#include "libruntime/opencl/kernel.h"

#include <string.h>

static bool is_group_size(size_t bytes)
{
    return bytes && bytes <= sizeof(size_t[3]) && bytes % sizeof(size_t) == 0;
}

static uint64_t count_items(const size_t *group_size, size_t bytes)
{
    uint64_t items = 1;

    for (size_t i = 0; i < bytes / sizeof(size_t); i++)
        items = saturating_multiply(items, group_size[i]);
    return items;
}

/* All zero if no work-group of the kernel has that many whole sub-groups. */
static cl_int answer_group_size(struct query query, const struct binary_kernel *code,
                                uint32_t limit, size_t sub_groups)
{
    const uint32_t *required = code->required_group_size;
    uint64_t items = saturating_multiply(sub_groups, HEDDLE_WARP_SIZE);
    size_t size[3] = {items, 1, 1};
    size_t bytes = query.value ? query.capacity : sizeof(size);

    if (!is_group_size(bytes))
        return CL_INVALID_VALUE;
    for (unsigned i = 0; i < 3 && required[0]; i++)
        size[i] = required[i];
    if (!items || items > limit || count_items(size, bytes) != items ||
        count_items(size, sizeof(size)) != items)
        memset(size, 0, sizeof(size));
    return answer_bytes(query, size, bytes);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t input_value_size, const void *input_value, size_t value_size,
                               void *value, size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};
    const size_t *input = input_value;

    if (!object_exists(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    const struct variant *variant = kernel_queried_variant(kernel, &device);
    if (!variant)
        return CL_INVALID_DEVICE;
    uint32_t limit = group_size_limit(variant->code, device->card);
    bool has_group = input && is_group_size(input_value_size);
    uint64_t items = has_group ? count_items(input, input_value_size) : 0;

    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return has_group ? answer_size(query, smaller(items, HEDDLE_WARP_SIZE)) : CL_INVALID_VALUE;
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return has_group ? answer_size(query, warps_for(items)) : CL_INVALID_VALUE;
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        if (!input || input_value_size != sizeof(*input))
            return CL_INVALID_VALUE;
        return answer_group_size(query, variant->code, limit, *input);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return answer_size(query, warps_for(limit));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return answer_size(query, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

extern __typeof__(clGetKernelSubGroupInfo) clGetKernelSubGroupInfoKHR
    __attribute__((alias("clGetKernelSubGroupInfo")));
