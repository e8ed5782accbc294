/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_OPENCL_DEVICE_H
#define HEDDLE_OPENCL_DEVICE_H

#include "libruntime/core/device/card.h"
#include "libruntime/opencl/object.h"

#define MAX_IMAGE_2D_SIZE     16384
#define MAX_IMAGE_3D_SIZE     2048
#define MAX_IMAGE_ARRAY_SIZE  2048
#define MAX_IMAGE_BUFFER_SIZE (1U << 27)
#define MAX_PIPE_PACKET_SIZE  (64 * KIB)

#define SUPPORTED_QUEUE_PROPERTIES                                                                 \
    (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

/* A whole card, or a sub-device: a limit on how many of its compute units a launch may take. */
struct _cl_device_id {
    struct object object;
    const struct card *card;
    cl_uint compute_units;
    /* The rest is for sub-devices only. */
    cl_device_id parent;
    size_t partition_length;
    cl_device_partition_property *partition;
};

uint64_t device_max_allocation(cl_device_id device);
/* The index of a device in a list, or -1. */
int device_index(cl_device_id device, const cl_device_id *list, cl_uint count);

#endif
