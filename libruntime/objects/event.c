// SPDX-License-Identifier: MIT
#include "libruntime/objects/event.h"

#include "libruntime/objects/queue.h"
#include "libruntime/support/info.h"
#include "libruntime/tools/log.h"
#include "uapi/heddle_opencl.h"

#include <stdlib.h>

typedef void(CL_CALLBACK *event_notify)(cl_event event, cl_int status, void *user_data);

struct callback {
    /* Its link is in the event's list until it is posted. */
    struct task task;
    cl_event event;
    cl_int status;
    event_notify notify;
    void *user_data;
};

static void destroy_event(struct object *object)
{
    cl_event event = (cl_event)object;

    model_clock_forget_event(event);
    object_drop(event->queue);
    object_drop(event->context);
}

void *event_create(cl_context context, cl_command_queue queue, cl_command_type type, size_t size)
{
    cl_event event = object_create(OBJECT_EVENT, &context->claim, size, destroy_event);
    if (!event)
        return NULL;
    claim_take(&context->claim);
    event->context = object_hold(context);
    event->queue = queue ? object_hold(queue) : NULL;
    event->type = type;
    event->is_profiled = queue && (queue->properties & CL_QUEUE_PROFILING_ENABLE);
    event->status = queue ? CL_QUEUED : CL_SUBMITTED;
    list_init(&event->dependents);
    list_init(&event->callbacks);
    return event;
}

static void run_callback(struct task *task)
{
    struct callback *callback = CONTAINER_OF(task, struct callback, task);

    callback->notify(callback->event, callback->status, callback->user_data);
    object_drop(callback->event);
    free(callback);
}

static void post_callbacks(cl_event event, cl_int status)
{
    for (struct list *link = event->callbacks.next, *next; link != &event->callbacks; link = next) {
        struct callback *callback = CONTAINER_OF(link, struct callback, task.link);
        next = link->next;
        if (callback->status != status)
            continue;
        if (event->status < 0)
            callback->status = event->status;
        list_remove(link);
        worker_post(LANE_CALLBACKS, &callback->task);
    }
}

void event_set_status(cl_event event, cl_int status)
{
    event->status = status;
    /* A command may skip a status, but its callbacks still come in order. */
    for (cl_int due = CL_SUBMITTED; due >= CL_COMPLETE && due >= status; due--)
        post_callbacks(event, due);
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          event_notify pfn_notify, void *user_data)
{
    LOG_CALL();
    cl_int status = command_exec_callback_type;

    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (!pfn_notify || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    struct callback *callback = malloc(sizeof(*callback));
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    *callback =
        (struct callback){{.run = run_callback}, object_hold(event), status, pfn_notify, user_data};

    /* The callback may release the event before the lock is free again. */
    cl_context context = object_hold(event->context);
    graph_lock(context);
    graph_hurry(event);
    list_append(&event->callbacks, &callback->task.link);
    if (event->status <= status)
        post_callbacks(event, status);
    graph_update(context);
    graph_unlock(context);
    object_drop(context);
    return CL_SUCCESS;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    LOG_CALL();
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    cl_event event = event_create(context, NULL, CL_COMMAND_USER, sizeof(*event));
    if (event && model_clock_add_user_event(event)) {
        context->unset_user_events++;
        return succeed(event, errcode_ret);
    }
    object_drop(event);
    return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status)
{
    LOG_CALL();
    if (!object_is(event, OBJECT_EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (execution_status > CL_COMPLETE)
        return CL_INVALID_VALUE;

    object_hold(event);
    bool was_unset = graph_set_user_event(event, execution_status);
    event->context->unset_user_events -= was_unset;
    object_drop(event);
    return was_unset ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clRetainEvent(cl_event event)
{
    LOG_CALL();
    return object_retain(event, OBJECT_EVENT) ? CL_SUCCESS : CL_INVALID_EVENT;
}

cl_int clReleaseEvent(cl_event event)
{
    LOG_CALL();
    return object_release(event, OBJECT_EVENT) ? CL_SUCCESS : CL_INVALID_EVENT;
}

cl_int event_skip_command(cl_command_queue queue, cl_command_type type, cl_event *event)
{
    if (!event)
        return CL_SUCCESS;
    *event = object_create(OBJECT_EVENT, queue->object.claim, sizeof(**event), NULL);
    if (!*event)
        return CL_OUT_OF_HOST_MEMORY;
    (*event)->context = queue->context;
    (*event)->queue = queue;
    (*event)->type = type;
    (*event)->status = CL_COMPLETE;
    return CL_SUCCESS;
}

/* What had not finished at a fork never does in the child. */
static cl_int status_of(cl_event event, cl_int (*observe)(cl_event event))
{
    if (!object_is_inherited(event, OBJECT_EVENT))
        return observe(event);
    return event_has_finished(event) ? event->status : CL_INVALID_EVENT;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    LOG_CALL();
    cl_int error = CL_SUCCESS;

    if (!num_events || !event_list)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < num_events; i++) {
        if (!object_exists(event_list[i], OBJECT_EVENT))
            return CL_INVALID_EVENT;
        if (event_list[i]->context != event_list[0]->context)
            return CL_INVALID_CONTEXT;
    }

    /* Their callbacks may release them meanwhile. */
    for (cl_uint i = 0; i < num_events; i++)
        object_hold(event_list[i]);
    /* The last usually finishes last, and then the others need no sleep. */
    for (cl_uint i = num_events; i--;) {
        if (status_of(event_list[i], graph_wait) < 0)
            error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        object_drop(event_list[i]);
    }
    return error;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    LOG_CALL();
    struct query query = {param_value_size, param_value, param_value_size_ret};

    if (!object_exists(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    switch (param_name) {
    case CL_EVENT_COMMAND_QUEUE:
        return answer_pointer(query, event->queue);
    case CL_EVENT_CONTEXT:
        return answer_pointer(query, event->context);
    case CL_EVENT_COMMAND_TYPE:
        return answer_uint(query, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return answer_int(query, status_of(event, graph_poll));
    case CL_EVENT_REFERENCE_COUNT:
        return answer_uint(query, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    LOG_CALL();
    struct query query = {param_value_size, param_value, param_value_size_ret};

    if (!object_exists(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (!event->is_profiled || !object_is(event, OBJECT_EVENT) || graph_poll(event) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;

    struct event_times times = event->model.work ? model_clock_times(event) : event->times;
    switch (param_name) {
    case CL_PROFILING_COMMAND_QUEUED:
        return answer_ulong(query, times.queued);
    case CL_PROFILING_COMMAND_SUBMIT:
        return answer_ulong(query, times.submitted);
    case CL_PROFILING_COMMAND_START:
        return answer_ulong(query, times.started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
        return answer_ulong(query, times.ended);
    case CL_PROFILING_STAGING_HEDDLE:
        return event->model.work ? answer_ulong(query, event->model.staging_ns) : CL_INVALID_VALUE;
    default:
        return CL_INVALID_VALUE;
    }
}
