// SPDX-License-Identifier: MIT
#include "libruntime/objects/context.h"

#include "libruntime/objects/device.h"
#include "libruntime/objects/platform.h"
#include "libruntime/tools/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *context_destructor)(cl_context context, void *user_data);

bool context_has_device(cl_context context, cl_device_id device)
{
    return device_index(device, context->devices, context->device_count) >= 0;
}

struct port *context_port(cl_context context, cl_device_id device)
{
    for (unsigned i = 0; i < context->port_count; i++)
        if (context->ports[i].client.card == device->card)
            return &context->ports[i];
    return NULL;
}

uint64_t context_max_allocation(cl_context context)
{
    uint64_t size = 0;
    for (cl_uint i = 0; i < context->device_count; i++)
        size = larger(size, device_max_allocation(context->devices[i]));
    return size;
}

void context_report(cl_context context, const char *format, ...)
{
    char message[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    if (context->notify)
        context->notify(message, NULL, 0, context->user_data);
    else
        fprintf(stderr, "heddle: %s\n", message);
}

static void destroy_context(struct object *object)
{
    cl_context context = (cl_context)object;
    any_function destructor;
    void *user_data;

    /* A watcher looks at every port, so all of them stop first. */
    for (unsigned i = 0; i < context->port_count; i++)
        channel_set_stop(&context->ports[i].channels);
    for (unsigned i = 0; i < context->port_count; i++) {
        channel_set_finish(&context->ports[i].channels);
        client_close(&context->ports[i].client);
    }
    graph_finish(&context->graph);
    while (object_take_destructor(object, &destructor, &user_data))
        ((context_destructor)destructor)(context, user_data);
    for (cl_uint i = 0; i < context->device_count; i++)
        object_drop(context->devices[i]);
    free(context->ports);
    free(context->devices);
}

/* Counts the list's entries, its terminator included. */
static cl_int check_properties(const cl_context_properties *properties, size_t *count)
{
    bool has_platform = false, has_user_sync = false;
    size_t i = 0;

    for (; properties && properties[i]; i += 2) {
        cl_context_properties value = properties[i + 1];
        if (properties[i] == CL_CONTEXT_PLATFORM && !has_platform) {
            if (value != (cl_context_properties)&the_platform)
                return CL_INVALID_PLATFORM;
            has_platform = true;
        } else if (properties[i] == CL_CONTEXT_INTEROP_USER_SYNC && !has_user_sync) {
            if (value != CL_TRUE && value != CL_FALSE)
                return CL_INVALID_PROPERTY;
            has_user_sync = true;
        } else {
            return CL_INVALID_PROPERTY;
        }
    }
    *count = properties ? i + 1 : 0;
    return CL_SUCCESS;
}

static cl_int add_device(cl_context context, cl_device_id device)
{
    if (context_has_device(context, device))
        return CL_SUCCESS;
    context->devices[context->device_count++] = object_hold(device);
    if (context_port(context, device))
        return CL_SUCCESS;

    struct port *port = &context->ports[context->port_count];
    int error = client_open(&port->client, device->card);
    if (error)
        return error == -ENOMEM ? CL_OUT_OF_HOST_MEMORY : CL_DEVICE_NOT_AVAILABLE;
    channel_set_init(&port->channels, context, &port->client);
    port->index = context->port_count++;
    return CL_SUCCESS;
}

static cl_int add_devices(cl_context context, const cl_device_id *devices, cl_uint count)
{
    context->devices = calloc(count, sizeof(cl_device_id));
    context->ports = calloc(smaller(count, MAX_CARDS), sizeof(*context->ports));
    cl_int error = context->devices && context->ports ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && !error; i++)
        error = add_device(context, devices[i]);
    return error;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, context_notify pfn_notify, void *user_data,
                           cl_int *errcode_ret)
{
    LOG_CALL();
    size_t property_count;

    cl_int error = check_properties(properties, &property_count);
    if (error)
        return refuse(error, errcode_ret);
    if (!devices || !num_devices || (!pfn_notify && user_data))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    for (cl_uint i = 0; i < num_devices; i++)
        if (!object_is(devices[i], OBJECT_DEVICE))
            return refuse(CL_INVALID_DEVICE, errcode_ret);

    cl_context context = object_create(OBJECT_CONTEXT, NULL, sizeof(*context), destroy_context);
    if (!context)
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    context->object.claim = &context->claim;
    graph_init(&context->graph);
    if (properties)
        memcpy(context->properties, properties, property_count * sizeof(*properties));
    context->property_count = property_count;
    context->notify = pfn_notify;
    context->user_data = user_data;
    error = add_devices(context, devices, num_devices);
    if (error) {
        object_drop(context);
        return refuse(error, errcode_ret);
    }
    return succeed(context, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type, context_notify pfn_notify,
                                   void *user_data, cl_int *errcode_ret)
{
    LOG_CALL();
    cl_device_id devices[MAX_CARDS];
    cl_uint count;

    cl_int error = platform_find_devices(device_type, devices, &count);
    if (error)
        return refuse(error, errcode_ret);
    return clCreateContext(properties, count, devices, pfn_notify, user_data, errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
    LOG_CALL();
    return object_retain(context, OBJECT_CONTEXT) ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int clReleaseContext(cl_context context)
{
    LOG_CALL();
    return object_release(context, OBJECT_CONTEXT) ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int clSetContextDestructorCallback(cl_context context, context_destructor pfn_notify,
                                      void *user_data)
{
    LOG_CALL();
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    return object_add_destructor(&context->object, (any_function)pfn_notify, user_data);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    LOG_CALL();
    struct query query = {param_value_size, param_value, param_value_size_ret};

    if (!object_exists(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    switch (param_name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return answer_uint(query, context->object.references);
    case CL_CONTEXT_NUM_DEVICES:
        return answer_uint(query, context->device_count);
    case CL_CONTEXT_DEVICES:
        return answer_bytes(query, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return answer_bytes(query, context->properties,
                            context->property_count * sizeof(context->properties[0]));
    default:
        return CL_INVALID_VALUE;
    }
}
