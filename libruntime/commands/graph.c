// SPDX-License-Identifier: MIT
/*
 * A command is held until each of its dependencies has finished, or has a fence on the same card
 * that stands for all of its work. Only then does it reach the driver, so a user event or a host
 * step never turns into a fence that might not signal, and a held command blocks nothing else.
 *
 *   HELD -> [BEFORE] -> PREPARED -> BATCHED -> SUBMITTED -> ENDED -> [AFTER] -> FINISHED
 *
 * A command finishes only after its dependencies have, whatever order their ends are noticed in.
 * Changes spread through an agenda, not by recursion, and cross each edge at most twice.
 * Switching threads is dear, so whichever thread finds a quick host step due runs it.
 */
#include "libruntime/commands/graph.h"

#include "libruntime/commands/edges.h"
#include "libruntime/support/numbers.h"

static struct graph *graph_of(const struct command *command)
{
    return &command->event.context->graph;
}

void graph_init(struct graph *graph)
{
    pthread_mutex_init(&graph->lock, NULL);
    pthread_cond_init(&graph->changed, NULL);
    list_init(&graph->agenda);
    list_init(&graph->disposals);
}

void graph_finish(struct graph *graph)
{
    pthread_cond_destroy(&graph->changed);
    pthread_mutex_destroy(&graph->lock);
}

void graph_lock(cl_context context)
{
    claim_take(&context->claim);
    pthread_mutex_lock(&context->graph.lock);
}

void graph_unlock(cl_context context)
{
    struct list disposals;

    list_take(&disposals, &context->graph.disposals);
    pthread_mutex_unlock(&context->graph.lock);
    tasks_run(&disposals);
}

void graph_post_disposals(cl_context context)
{
    for (struct list *link; (link = list_pop(&context->graph.disposals));)
        worker_post(LANE_DISPOSAL, CONTAINER_OF(link, struct task, link));
}

static void wake_attendants(cl_event event)
{
    if (event->attendants)
        pthread_cond_broadcast(&event->context->graph.changed);
}

void graph_put_on_agenda(struct command *command)
{
    if (list_is_empty(&command->agenda_link))
        list_append(&graph_of(command)->agenda, &command->agenda_link);
}

void graph_hurry(cl_event event)
{
    struct command *command = as_command(event);

    if (!command || command->is_urgent)
        return;
    command->is_urgent = true;
    channel_hurry(command);
}

/* Finishing. */

static void finish_event(cl_event event, cl_int status)
{
    model_clock_finish(event, status);
    event_set_status(event, status);
    edges_resolve(event);
    wake_attendants(event);
}

/* The card's clock is known only roughly, so shift its times to where they must have been. */
static void settle_times(struct command *command)
{
    struct event_times *times = &command->event.times;
    uint64_t now = monotonic_ns();
    uint64_t earliest = larger(times->submitted, command->ready_ns);
    uint64_t duration = times->ended > times->started ? times->ended - times->started : 0;

    duration = smaller(duration, now - earliest);
    times->started = smaller(larger(times->started, earliest), now - duration);
    times->ended = times->started + duration;
}

static void leave_queue(struct command *command, cl_int status)
{
    cl_command_queue queue = command->event.queue;

    list_remove(&command->queue_link);
    if (queue->barrier == command)
        queue->barrier = NULL;
    if (status < 0 && command->serial > queue->forgiven_serial)
        queue->forgiven_serial = queue->last_serial;
    if (status < 0 && !command->is_doomed)
        queue->has_unseen_fault = true;
}

static void count_host_writer(struct command *command, bool is_counted)
{
    struct graph *graph = graph_of(command);
    int change = is_counted - command->is_counted;

    command->is_counted = is_counted;
    if (command->host_use & HOST_WRITTEN)
        graph->host_writers += change;
    if (command->host_use & HOST_WRITTEN_AFTER)
        graph->late_host_writers += change;
}

static void finish_command(struct command *command, cl_int status)
{
    struct list *disposals = &graph_of(command)->disposals;

    edges_remove(command);
    channel_leave(command);
    count_host_writer(command, false);
    list_remove(&command->agenda_link);
    command->stage = STAGE_FINISHED;
    if (command->event.is_profiled && status == CL_COMPLETE)
        settle_times(command);
    else
        command->event.times.ended = 0;
    leave_queue(command, status);
    command_clean_up(command, disposals);
    finish_event(&command->event, status);
    object_drop_later(command, disposals);
}

/* Host steps. */

static void conclude_step(struct command *command, cl_int result)
{
    if (command->stage == STAGE_BEFORE) {
        if (result < 0)
            command->trouble = "out of memory";
        command->stage = result < 0 ? STAGE_ENDED : STAGE_PREPARED;
    } else if (result == COMMAND_AGAIN) {
        channel_leave(command);
        *command->record = (struct heddle_record){0};
        command->stage = STAGE_HELD;
    } else {
        finish_command(command, result);
        return;
    }
    graph_put_on_agenda(command);
}

static void run_posted_step(struct task *task)
{
    struct command *command = CONTAINER_OF(task, struct command, step);
    cl_context context = command->event.context;

    cl_int result = command_run_step(command);
    graph_lock(context);
    conclude_step(command, result);
    graph_update(context);
    graph_unlock(context);
}

static void start_step(struct command *command, enum stage stage)
{
    command->stage = stage;
    if (command_step_is_slow(command)) {
        command->step.run = run_posted_step;
        worker_post(LANE_HOST_STEPS, &command->step);
        return;
    }
    pthread_mutex_unlock(&graph_of(command)->lock);
    cl_int result = command_run_step(command);
    pthread_mutex_lock(&graph_of(command)->lock);
    conclude_step(command, result);
}

/* Moving commands on. */

static bool enter_channel(struct command *command)
{
    struct command *awaited[MAX_FENCES];
    unsigned count = edges_list_awaited(command, awaited);

    if (channel_join(command, awaited, count))
        return true;
    for (unsigned i = 0; i < count; i++)
        awaited[i]->ends_job = true;
    if (!edges_secure_fences(command))
        return false;
    channel_begin(command, awaited, count);
    return true;
}

static void submit(struct command *command)
{
    command->is_urgent |= command->may_repeat;
    if (!enter_channel(command))
        return;
    count_host_writer(command, true);
    edges_offer_fence(command);
}

/* Fences order the card's work only, and the application's memory is shared with host steps. */
static bool needs_completion(const struct command *command)
{
    const struct graph *graph = graph_of(command);

    return command->steps->needs_completion || command->expected_write ||
           command->open_count > MAX_FENCES ||
           ((command->host_use & HOST_READ_BEFORE) && graph->host_writers) ||
           ((command->host_use & HOST_USED_BY_CARD) && graph->late_host_writers);
}

static void start(struct command *command)
{
    cl_event event = &command->event;

    if (event->status == CL_QUEUED) {
        if (event->is_profiled)
            event->times.submitted = monotonic_ns();
        event_set_status(event, command->steps->calls_application ? CL_RUNNING : CL_SUBMITTED);
    }
    if (command->stage == STAGE_HELD && command_has_step_before(command))
        start_step(command, STAGE_BEFORE);
    else if (command->engine != ENGINE_NONE || command->open_count)
        submit(command);
    else
        finish_command(command, CL_COMPLETE);
}

static void advance(struct command *command)
{
    bool is_waiting = command->stage == STAGE_HELD || command->stage == STAGE_PREPARED;
    bool has_ended = command->stage == STAGE_ENDED && !command->open_count;

    wake_attendants(&command->event);
    if (command->is_doomed) {
        /* Later commands rely on it for the queue's order, so it still waits for that. */
        if (has_ended || (is_waiting && !command->ordering_count))
            finish_command(command, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        else
            edges_hurry(command);
    } else if (is_waiting && !command->unfenced_count) {
        if (command->open_count && needs_completion(command))
            edges_hurry(command);
        else if (channel_set_is_full(&command->port->channels))
            list_append(&command->port->channels.backlog, &command->agenda_link);
        else
            start(command);
    } else if (has_ended && (command->trouble || command->steps->after)) {
        start_step(command, STAGE_AFTER);
    } else if (has_ended) {
        finish_command(command, CL_COMPLETE);
    }
}

void graph_command_ended(struct command *command)
{
    if (!command->trouble)
        command_read_record(command);
    command->stage = STAGE_ENDED;
    graph_put_on_agenda(command);
}

static struct list *next_business(cl_context context)
{
    struct list *link = list_pop(&context->graph.agenda);

    for (unsigned i = 0; i < context->port_count && !link; i++)
        if (!channel_set_is_full(&context->ports[i].channels))
            link = list_pop(&context->ports[i].channels.backlog);
    return link;
}

/* Leaves the channels' batches open. */
static void work_through_agenda(cl_context context)
{
    for (unsigned i = 0; i < context->port_count; i++)
        channel_set_reap(&context->ports[i].channels);
    for (struct list *link; (link = next_business(context));)
        advance(CONTAINER_OF(link, struct command, agenda_link));
}

void graph_update(cl_context context)
{
    do {
        work_through_agenda(context);
        for (unsigned i = 0; i < context->port_count; i++)
            channel_set_flush(&context->ports[i].channels);
    } while (!list_is_empty(&context->graph.agenda));
}

void graph_flush(cl_context context)
{
    graph_lock(context);
    graph_update(context);
    graph_unlock(context);
}

bool graph_set_user_event(cl_event event, cl_int status)
{
    graph_lock(event->context);
    bool was_unset = !event_has_finished(event);
    if (was_unset) {
        event->times.ended = monotonic_ns();
        finish_event(event, status);
        graph_update(event->context);
    }
    graph_unlock(event->context);
    return was_unset;
}

/* Enqueueing. */

static bool enter_queue(struct command *command, const struct request *request)
{
    cl_command_queue queue = request->queue;

    if (queue_is_in_order(queue)) {
        command->follows_all = true;
        command->is_doomed = queue->has_unseen_fault;
    }
    if (!model_clock_add_command(command, request) || !edges_add(command, request)) {
        model_clock_finish(&command->event, CL_OUT_OF_HOST_MEMORY);
        return false;
    }
    command->serial = ++queue->last_serial;
    list_append(&queue->commands, &command->queue_link);
    if (command->is_barrier)
        queue->barrier = command;
    graph_put_on_agenda(object_hold(command));
    return true;
}

cl_int graph_enqueue(struct command *command, const struct request *request)
{
    cl_event event = &command->event;
    cl_int error = CL_SUCCESS;

    graph_lock(event->context);
    if (!enter_queue(command, request)) {
        graph_unlock(event->context);
        return CL_OUT_OF_HOST_MEMORY;
    }
    if (request->blocking)
        error = graph_attend(event);
    else
        work_through_agenda(event->context);
    if (!error && request->event)
        *request->event = event;
    graph_unlock(event->context);
    return error;
}
