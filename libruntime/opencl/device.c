// SPDX-License-Identifier: MIT
#include "libruntime/opencl/device.h"

#include "libruntime/core/commands/stream.h"

#include <string.h>

uint64_t device_max_allocation(cl_device_id device)
{
    return device->card->info.vram_size / 2;
}

int device_index(cl_device_id device, const cl_device_id *list, cl_uint count)
{
    for (cl_uint i = 0; i < count; i++)
        if (list[i] == device)
            return (int)i;
    return -1;
}

/* A checked list of partition properties. */
struct partition {
    const cl_device_partition_property *properties;
    size_t length;
    cl_uint device_count;
};

static cl_int plan_equally(cl_device_id device, struct partition *plan)
{
    cl_device_partition_property units = plan->properties[1];

    if (units <= 0 || plan->properties[2])
        return CL_INVALID_VALUE;
    if (units > device->compute_units)
        return CL_INVALID_DEVICE_PARTITION_COUNT;
    plan->length = 3;
    plan->device_count = device->compute_units / units;
    return units < device->compute_units ? CL_SUCCESS : CL_DEVICE_PARTITION_FAILED;
}

static cl_int plan_by_counts(cl_device_id device, struct partition *plan)
{
    const cl_device_partition_property *count = plan->properties + 1;
    cl_device_partition_property units_left = device->compute_units;

    for (; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; count++) {
        if (*count < 0 || *count > units_left)
            return CL_INVALID_DEVICE_PARTITION_COUNT;
        units_left -= *count;
        plan->device_count++;
    }
    if (!plan->device_count)
        return CL_INVALID_DEVICE_PARTITION_COUNT;
    plan->length = plan->device_count + 3;
    return count[1] ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_int plan_partition(cl_device_id device, struct partition *plan)
{
    if (!plan->properties || device->compute_units == 1)
        return CL_INVALID_VALUE;
    if (plan->properties[0] == CL_DEVICE_PARTITION_EQUALLY)
        return plan_equally(device, plan);
    return plan->properties[0] == CL_DEVICE_PARTITION_BY_COUNTS ? plan_by_counts(device, plan)
                                                                : CL_INVALID_VALUE;
}

static cl_device_id create_sub_device(cl_device_id parent, const struct partition *plan,
                                      cl_uint index)
{
    bool equally = plan->properties[0] == CL_DEVICE_PARTITION_EQUALLY;
    size_t size = plan->length * sizeof(*plan->properties);
    cl_device_id device = object_create(OBJECT_DEVICE, parent, sizeof(*device) + size, NULL);
    if (!device)
        return NULL;
    device->card = parent->card;
    device->compute_units = plan->properties[equally ? 1 : 1 + index];
    device->parent = parent;
    device->partition_length = plan->length;
    device->partition = memcpy(device + 1, plan->properties, size);
    return device;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    OBSERVE_CALL();
    struct partition plan = {.properties = properties};

    if (!object_is(in_device, OBJECT_DEVICE))
        return CL_INVALID_DEVICE;
    cl_int error = plan_partition(in_device, &plan);
    if (error)
        return error;
    if (out_devices && num_devices < plan.device_count)
        return CL_INVALID_VALUE;

    for (cl_uint i = 0; out_devices && i < plan.device_count; i++) {
        out_devices[i] = create_sub_device(in_device, &plan, i);
        if (!out_devices[i]) {
            while (i--)
                object_drop(out_devices[i]);
            return CL_OUT_OF_HOST_MEMORY;
        }
    }
    if (num_devices_ret)
        *num_devices_ret = plan.device_count;
    return CL_SUCCESS;
}

static bool is_root_device(cl_device_id device)
{
    return object_is(device, OBJECT_DEVICE) && !device->parent;
}

cl_int clRetainDevice(cl_device_id device)
{
    OBSERVE_CALL();
    bool valid = is_root_device(device) || object_retain(device, OBJECT_DEVICE);
    return valid ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id device)
{
    OBSERVE_CALL();
    bool valid = is_root_device(device) || object_release(device, OBJECT_DEVICE);
    return valid ? CL_SUCCESS : CL_INVALID_DEVICE;
}

/* Profiling times are converted to the host's clock, so the two timers are one. */
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
                               cl_ulong *host_timestamp)
{
    OBSERVE_CALL();
    if (!object_is(device, OBJECT_DEVICE))
        return CL_INVALID_DEVICE;
    if (!device_timestamp || !host_timestamp)
        return CL_INVALID_VALUE;
    *device_timestamp = *host_timestamp = card_time(device->card);
    return CL_SUCCESS;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    OBSERVE_CALL();
    cl_ulong device_timestamp;
    return clGetDeviceAndHostTimer(device, &device_timestamp, host_timestamp);
}
