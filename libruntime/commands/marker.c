// SPDX-License-Identifier: MIT
/* The commands that only wait: markers and barriers. */
#include "libruntime/commands/command.h"
#include "libruntime/tools/log.h"

static cl_int enqueue_empty(const struct request *request, bool follows_all, bool is_barrier)
{
    static const struct command_plan plan = {.engine = ENGINE_NONE};

    struct command *command = command_create(request, &plan);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;
    command->follows_all = follows_all;
    command->is_barrier = is_barrier;
    return command_enqueue(command, request);
}

cl_int enqueue_nothing(const struct request *request)
{
    return enqueue_empty(request, false, false);
}

static cl_int enqueue_wait(cl_command_queue queue, cl_command_type type, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    struct request request = {queue, type, wait_count, waits, event, false};

    cl_int error = request_check(&request);
    return error ? error : enqueue_empty(&request, !wait_count, type == CL_COMMAND_BARRIER);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    LOG_CALL();
    return enqueue_wait(command_queue, CL_COMMAND_MARKER, num_events_in_wait_list, event_wait_list,
                        event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    LOG_CALL();
    return enqueue_wait(command_queue, CL_COMMAND_BARRIER, num_events_in_wait_list, event_wait_list,
                        event);
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    LOG_CALL();
    if (!object_is(command_queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!event)
        return CL_INVALID_VALUE;
    return enqueue_wait(command_queue, CL_COMMAND_MARKER, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
    LOG_CALL();
    return enqueue_wait(command_queue, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                              const cl_event *event_list)
{
    LOG_CALL();
    if (!object_is(command_queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!num_events || !event_list)
        return CL_INVALID_VALUE;
    cl_int error = enqueue_wait(command_queue, CL_COMMAND_BARRIER, num_events, event_list, NULL);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
