/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_RUNTIME_CONTEXT_H
#define HEDDLE_RUNTIME_CONTEXT_H

#include "libruntime/card/client.h"
#include "libruntime/commands/channel.h"
#include "libruntime/commands/graph.h"
#include "libruntime/objects/object.h"

/* A context's share of one card. Sub-devices of a card use the same one. */
struct port {
    unsigned index;
    struct client client;
    struct channel_set channels;
};

typedef void(CL_CALLBACK *context_notify)(const char *message, const void *private_info,
                                          size_t size, void *user_data);

struct _cl_context {
    struct object object;
    struct claim claim;
    cl_uint device_count;
    cl_device_id *devices;
    unsigned port_count;
    struct port *ports;
    /* As the application gave them: there are two keys, and neither may be repeated. */
    cl_context_properties properties[5];
    size_t property_count;
    context_notify notify;
    void *user_data;
    struct graph graph;
    atomic_size_t unset_user_events;
    /* Its shared virtual memory, in a tsearch() tree that the graph's lock guards. */
    void *shared;
};

bool context_has_device(cl_context context, cl_device_id device);
/* The port of a device's card, or NULL if the context has none. */
struct port *context_port(cl_context context, cl_device_id device);
uint64_t context_max_allocation(cl_context context);

/* Tells the context's callback of an error, or else standard error. Hold no lock. */
__attribute__((format(printf, 2, 3))) void context_report(cl_context context, const char *format,
                                                          ...);

#endif
