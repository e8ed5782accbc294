// SPDX-License-Identifier: MIT
/* Pipes. Only kernels touch their contents: see uapi/heddle_pipe.h. */
#include "libruntime/opencl/device.h"
#include "libruntime/opencl/enqueue.h"
#include "uapi/heddle_pipe.h"

#define PIPE_FLAGS (CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS)

struct pipe {
    struct _cl_mem memory;
    cl_uint packet_size;
    cl_uint capacity;
};

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size,
                    cl_uint pipe_max_packets, const cl_pipe_properties *properties,
                    cl_int *errcode_ret)
{
    OBSERVE_CALL();
    struct heddle_pipe empty = {.packet_size = pipe_packet_size, .capacity = pipe_max_packets};
    struct memory_plan plan = {
        .object_size = sizeof(struct pipe),
        .context = context,
        .type = CL_MEM_OBJECT_PIPE,
        .flags = flags ? flags : PIPE_FLAGS,
        .size = sizeof(empty) + (size_t)pipe_packet_size * pipe_max_packets,
    };

    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    if ((flags & ~PIPE_FLAGS) || properties)
        return refuse(CL_INVALID_VALUE, errcode_ret);
    if (!pipe_packet_size || pipe_packet_size > MAX_PIPE_PACKET_SIZE || !pipe_max_packets)
        return refuse(CL_INVALID_PIPE_SIZE, errcode_ret);
    if (pipe_max_packets > HEDDLE_MAX_PIPE_PACKETS || plan.size > context_max_allocation(context))
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, errcode_ret);

    struct pipe *pipe = memory_create(&plan, errcode_ret);
    if (!pipe)
        return NULL;
    pipe->packet_size = pipe_packet_size;
    pipe->capacity = pipe_max_packets;
    return object_deliver(pipe, upload_contents(&pipe->memory, &empty, sizeof(empty)), errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t value_size, void *value,
                     size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};

    if (!object_exists(pipe, OBJECT_MEMORY) || pipe->type != CL_MEM_OBJECT_PIPE)
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_PIPE_PACKET_SIZE:
        return answer_uint(query, ((struct pipe *)pipe)->packet_size);
    case CL_PIPE_MAX_PACKETS:
        return answer_uint(query, ((struct pipe *)pipe)->capacity);
    case CL_PIPE_PROPERTIES:
        return answer_in_place(query, 0);
    default:
        return CL_INVALID_VALUE;
    }
}
