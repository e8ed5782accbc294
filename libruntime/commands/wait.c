// SPDX-License-Identifier: MIT
/* Waiting for events. Switching threads is dear, so a thread that waits sleeps on the fence itself.
 */
#include "libruntime/commands/edges.h"
#include "libruntime/commands/graph.h"

/* The command to sleep on for another's sake: itself, or its oldest dependency. */
static struct command *first_in_the_way(struct command *command)
{
    if (command->stage == STAGE_SUBMITTED)
        return command;
    struct command *before = edges_oldest(command);
    return before && before->stage == STAGE_SUBMITTED ? before : NULL;
}

static void attend(cl_event event)
{
    cl_context context = event->context;
    struct command *command = as_command(event);

    if (command)
        command->ends_job = true;
    event->attendants++;
    for (graph_update(context); !event_has_finished(event); graph_update(context)) {
        struct command *obstacle = command ? first_in_the_way(command) : NULL;
        graph_post_disposals(context);
        if (obstacle)
            channel_wait(obstacle);
        else
            pthread_cond_wait(&context->graph.changed, &context->graph.lock);
    }
    event->attendants--;
}

/* Returns the status, which the application is about to see. */
static cl_int disclose_status(cl_event event)
{
    if (event->status < 0 && event->queue)
        event->queue->has_unseen_fault = false;
    if (event_has_finished(event))
        model_clock_see_event(event);
    return event->status;
}

cl_int graph_poll(cl_event event)
{
    cl_context context = event->context;

    graph_lock(context);
    graph_update(context);
    cl_int status = disclose_status(event);
    graph_unlock(context);
    return status;
}

cl_int graph_attend(cl_event event)
{
    attend(event);
    return disclose_status(event);
}

cl_int graph_wait(cl_event event)
{
    graph_lock(event->context);
    cl_int status = graph_attend(event);
    graph_unlock(event->context);
    return status;
}

cl_int graph_wait_for_queue(cl_command_queue queue)
{
    cl_context context = object_hold(queue->context);

    object_hold(queue);
    graph_lock(context);
    uint64_t last_serial = queue->last_serial;
    /* The newest first: in an in-order queue, that is the only one to sleep for. */
    for (struct list *link = queue->commands.previous;
         link != &queue->commands && command_at(link)->serial <= last_serial;
         link = queue->commands.next) {
        cl_event event = object_hold(command_at(link));
        attend(event);
        object_drop_later(event, &context->graph.disposals);
    }
    if (list_is_empty(&queue->commands))
        model_clock_see_queue(queue);
    bool had_fault = queue->has_unseen_fault;
    queue->has_unseen_fault = false;
    graph_unlock(context);
    object_drop(queue);
    object_drop(context);
    return had_fault ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}
