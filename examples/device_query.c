// SPDX-License-Identifier: MIT
/* Asks a device what it is, and checks the answers against OpenCL's minimums. */
#include "example.h"

#include <stdio.h>

int main(void)
{
    struct example example = example_open(0);
    cl_device_id device = example.device;
    char name[256], version[256];
    cl_uint units;
    cl_ulong global_size, local_size;
    size_t group_size;

    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(name), name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof(version), version, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &global_size, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &local_size, NULL));
    CHECK(
        clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &group_size, NULL));

    printf("%s, %s\n", name, version);
    printf("%u compute units, %lu MiB global, %lu KiB local, work-groups up to %zu\n", units,
           global_size >> 20, local_size >> 10, group_size);

    size_t wrong = (units < 1) + (global_size == 0) + (local_size < 32 << 10) + (group_size < 1);
    return example_close(&example, "device query", wrong);
}
