// SPDX-License-Identifier: MIT
#include "libruntime/opencl/device.h"
#include "libruntime/opencl/event.h"

#include <string.h>

#define DEVICE_QUEUE_PROPERTIES (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

static void destroy_queue(struct object *object)
{
    stream_finish(&((cl_command_queue)object)->stream);
}

static cl_int check_owners(cl_context context, cl_device_id device)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    return device_index(device, context->devices, context->device_count) < 0 ? CL_INVALID_DEVICE
                                                                             : CL_SUCCESS;
}

/* A property that makes sense but is not supported has an error code of its own. */
static cl_int check_properties(cl_command_queue_properties properties)
{
    if (properties & ~(cl_bitfield)(SUPPORTED_QUEUE_PROPERTIES | DEVICE_QUEUE_PROPERTIES))
        return CL_INVALID_VALUE;
    if (!(properties & DEVICE_QUEUE_PROPERTIES))
        return CL_SUCCESS;
    bool makes_sense =
        (properties & CL_QUEUE_ON_DEVICE) && (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return makes_sense ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    OBSERVE_CALL();
    cl_int error = check_owners(context, device) ?: check_properties(properties);
    if (error)
        return refuse(error, errcode_ret);

    cl_command_queue queue = object_create(OBJECT_QUEUE, context, sizeof(*queue), destroy_queue);
    if (!queue)
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    queue->context = context;
    queue->device = device;
    queue->properties = properties;
    struct client *client = context_client(&context->core, device->card);
    bool is_ready = stream_init(&queue->stream, &queue->object.count, client);
    return object_deliver(queue, is_ready ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

static cl_int parse_property_list(const cl_queue_properties *list,
                                  cl_command_queue_properties *properties, size_t *count)
{
    bool has_properties = false, has_size = false;
    size_t i = 0;

    for (; list[i]; i += 2) {
        if (list[i] == CL_QUEUE_PROPERTIES && !has_properties) {
            *properties = list[i + 1];
            has_properties = true;
        } else if (list[i] == CL_QUEUE_SIZE && !has_size) {
            has_size = true;
        } else {
            return CL_INVALID_VALUE;
        }
    }
    *count = i + 1;
    /* Only a queue on the device has a size. */
    if (has_size && !(*properties & CL_QUEUE_ON_DEVICE))
        return CL_INVALID_VALUE;
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    OBSERVE_CALL();
    cl_command_queue_properties bits = 0;
    size_t count = 0;

    cl_int error = check_owners(context, device);
    if (!error && properties)
        error = parse_property_list(properties, &bits, &count);
    if (error)
        return refuse(error, errcode_ret);

    cl_command_queue queue = clCreateCommandQueue(context, device, bits, errcode_ret);
    if (queue && properties) {
        memcpy(queue->property_list, properties, count * sizeof(*properties));
        queue->property_count = count;
    }
    return queue;
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    OBSERVE_CALL();
    return object_retain(queue, OBJECT_QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    OBSERVE_CALL();
    bool is_valid = clFlush(queue) == CL_SUCCESS;
    return is_valid && object_release(queue, OBJECT_QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old_properties)
{
    OBSERVE_CALL();
    if (!object_is(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    cl_int error = check_properties(properties);
    if (error)
        return error;

    cl_command_queue_properties old = queue->properties;
    cl_command_queue_properties new = enable ? old | properties : old & ~properties;
    if ((old ^ new) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        error = error_code_of(stream_wait(&queue->stream));
    queue->properties = new;
    if (old_properties)
        *old_properties = old;
    return error;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t value_size,
                             void *value, size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};

    if (!object_exists(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return answer_pointer(query, queue->context);
    case CL_QUEUE_DEVICE:
        return answer_pointer(query, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return answer_uint(query, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return answer_ulong(query, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return answer_bytes(query, queue->property_list,
                            queue->property_count * sizeof(cl_queue_properties));
    case CL_QUEUE_DEVICE_DEFAULT:
        return answer_pointer(query, NULL);
    case CL_QUEUE_SIZE:
        return CL_INVALID_COMMAND_QUEUE;
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clFlush(cl_command_queue queue)
{
    OBSERVE_CALL();
    if (!object_exists(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!object_is_inherited(queue, OBJECT_QUEUE))
        streams_flush();
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    OBSERVE_CALL();
    if (!object_exists(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    return object_is_inherited(queue, OBJECT_QUEUE) ? CL_SUCCESS
                                                    : error_code_of(stream_wait(&queue->stream));
}
