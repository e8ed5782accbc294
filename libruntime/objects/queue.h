/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_RUNTIME_QUEUE_H
#define HEDDLE_RUNTIME_QUEUE_H

#include "libruntime/commands/model_clock.h"
#include "libruntime/objects/context.h"

struct _cl_command_queue {
    struct object object;
    cl_context context;
    cl_device_id device;
    struct port *port;
    _Atomic cl_command_queue_properties properties;
    /* As given to clCreateCommandQueueWithProperties. */
    cl_queue_properties property_list[3];
    size_t property_count;

    /* The graph's lock guards the rest. */

    /* The commands that have not finished, oldest first. */
    struct list commands;
    /* The newest of them that all later commands wait for, or NULL. */
    struct command *barrier;
    /* Commands are numbered from 1. */
    uint64_t last_serial;
    /* Failures of commands up to this one do not reach those enqueued from now on... */
    uint64_t forgiven_serial;
    /* ...once the application has seen that a command went wrong by itself. */
    bool has_unseen_fault;

    struct modelled_queue model;
};

static inline bool queue_is_in_order(cl_command_queue queue)
{
    return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

#endif
