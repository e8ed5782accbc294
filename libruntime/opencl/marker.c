// SPDX-License-Identifier: MIT
/* The commands that only wait: markers and barriers. */
#include "libruntime/opencl/enqueue.h"

static cl_int enqueue_wait(cl_command_queue queue, cl_command_type type, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    struct request request = {queue, type, wait_count, waits, event, false};

    cl_int error = request_check(&request);
    return error ? error : enqueue_nothing(&request);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint num_events,
                                   const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    return enqueue_wait(queue, CL_COMMAND_MARKER, num_events, wait_list, event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint num_events,
                                    const cl_event *wait_list, cl_event *event)
{
    OBSERVE_CALL();
    return enqueue_wait(queue, CL_COMMAND_BARRIER, num_events, wait_list, event);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    OBSERVE_CALL();
    if (!object_is(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!event)
        return CL_INVALID_VALUE;
    return enqueue_wait(queue, CL_COMMAND_MARKER, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    OBSERVE_CALL();
    return enqueue_wait(queue, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint num_events,
                              const cl_event *event_list)
{
    OBSERVE_CALL();
    if (!object_is(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!num_events || !event_list)
        return CL_INVALID_VALUE;
    cl_int error = enqueue_wait(queue, CL_COMMAND_BARRIER, num_events, event_list, NULL);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
