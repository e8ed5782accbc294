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
 *
 * Switching threads is dear, so a thread that waits for an event sleeps on the fence itself, and
 * whichever thread finds a quick host step due runs it.
 */
#include "libruntime/commands/graph.h"

#include "libruntime/commands/command.h"
#include "libruntime/support/numbers.h"

#include <stdlib.h>

struct edge {
    /* In the dependents of `before`, which is held; NULL once the edge is resolved. */
    struct list link;
    cl_event before;
    struct command *after;
    /* It comes from the queue's order, not from a wait list. */
    bool is_ordering;
    bool passes_failure;
    bool is_fenced;
};

static struct command *as_command(cl_event event)
{
    return event->queue ? CONTAINER_OF(event, struct command, event) : NULL;
}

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

static void put_on_agenda(struct command *command)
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

static void hurry_dependencies(struct command *command)
{
    if (command->has_hurried_dependencies)
        return;
    command->has_hurried_dependencies = true;
    for (size_t i = 0; i < command->edge_count; i++)
        if (command->edges[i].before)
            graph_hurry(command->edges[i].before);
}

/* Edges. */

static void offer_fence(struct edge *edge)
{
    const struct command *before = as_command(edge->before);

    if (!before || before->stage < STAGE_BATCHED || edge->is_fenced)
        return;
    /* The driver cancels a job whose fence fails, so a fence always passes failure on. */
    if (!before->may_repeat && before->port == edge->after->port && edge->passes_failure) {
        edge->is_fenced = true;
        edge->after->unfenced_count--;
    } else {
        graph_hurry(edge->before);
    }
}

static void withdraw_fence(struct edge *edge)
{
    edge->is_fenced = false;
    edge->after->unfenced_count++;
    graph_hurry(edge->before);
}

static void inherit_outcome(struct command *after, cl_event before, bool passes_failure)
{
    after->ready_ns = larger(after->ready_ns, before->times.ended);
    if (before->status < 0 && passes_failure) {
        after->is_doomed = true;
        /* A cancelled job writes no record, so only its fence tells of its end. */
        graph_hurry(&after->event);
    }
}

static void add_edge(struct command *after, cl_event before, bool is_ordering)
{
    bool passes_failure =
        !is_ordering || as_command(before)->serial > after->event.queue->forgiven_serial;

    if (event_has_finished(before)) {
        inherit_outcome(after, before, passes_failure);
        return;
    }
    struct edge *edge = &after->edges[after->edge_count++];
    *edge = (struct edge){.before = object_hold(before),
                          .after = after,
                          .is_ordering = is_ordering,
                          .passes_failure = passes_failure};
    list_append(&before->dependents, &edge->link);
    after->open_count++;
    after->unfenced_count++;
    after->ordering_count += is_ordering;
    offer_fence(edge);
}

static void remove_edge(struct edge *edge)
{
    struct command *after = edge->after;

    after->open_count--;
    after->unfenced_count -= !edge->is_fenced;
    after->ordering_count -= edge->is_ordering;
    list_remove(&edge->link);
    object_drop_later(edge->before, &graph_of(after)->disposals);
    edge->before = NULL;
}

/* Finishing. */

static void finish_event(cl_event event, cl_int status)
{
    model_clock_finish(event, status);
    event_set_status(event, status);
    while (!list_is_empty(&event->dependents)) {
        struct edge *edge = CONTAINER_OF(event->dependents.next, struct edge, link);
        inherit_outcome(edge->after, event, edge->passes_failure);
        put_on_agenda(edge->after);
        remove_edge(edge);
    }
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

    for (size_t i = command->first_open_edge; i < command->edge_count; i++)
        if (command->edges[i].before)
            remove_edge(&command->edges[i]);
    free(command->edges);
    command->edges = NULL;
    command->edge_count = 0;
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
    put_on_agenda(command);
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

/* The dependency at an edge of a command that may start, unless the card has run it well. */
static struct command *awaited_at(const struct edge *edge)
{
    struct command *before = edge->before ? as_command(edge->before) : NULL;
    return before && (before->stage < STAGE_ENDED || before->trouble) ? before : NULL;
}

/* A dependency in the middle of a job that has gone to the driver turns out to have no fence. */
static bool secure_fences(struct command *command)
{
    for (size_t i = command->first_open_edge; i < command->edge_count; i++) {
        struct command *before = awaited_at(&command->edges[i]);
        if (before && !channel_fence(before))
            withdraw_fence(&command->edges[i]);
    }
    return !command->unfenced_count;
}

static bool enter_channel(struct command *command)
{
    struct command *awaited[MAX_FENCES];
    unsigned count = 0;

    for (size_t i = command->first_open_edge; i < command->edge_count; i++) {
        struct command *before = awaited_at(&command->edges[i]);
        if (before)
            awaited[count++] = before;
    }
    if (channel_join(command, awaited, count))
        return true;
    for (unsigned i = 0; i < count; i++)
        awaited[i]->ends_job = true;
    if (!secure_fences(command))
        return false;
    channel_begin(command, awaited, count);
    return true;
}

static void submit(struct command *command)
{
    struct list *dependents = &command->event.dependents;

    command->is_urgent |= command->may_repeat;
    if (!enter_channel(command))
        return;
    count_host_writer(command, true);
    for (struct list *link = dependents->next; link != dependents; link = link->next) {
        struct edge *edge = CONTAINER_OF(link, struct edge, link);
        offer_fence(edge);
        put_on_agenda(edge->after);
    }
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
            hurry_dependencies(command);
    } else if (is_waiting && !command->unfenced_count) {
        if (command->open_count && needs_completion(command))
            hurry_dependencies(command);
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
    put_on_agenda(command);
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

/* Waiting. */

/* The command to sleep on for another's sake: itself, or its oldest dependency. */
static struct command *first_in_the_way(struct command *command)
{
    if (command->stage == STAGE_SUBMITTED)
        return command;
    while (command->first_open_edge < command->edge_count &&
           !command->edges[command->first_open_edge].before)
        command->first_open_edge++;
    if (command->first_open_edge == command->edge_count)
        return NULL;
    struct command *before = as_command(command->edges[command->first_open_edge].before);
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

cl_int graph_wait(cl_event event)
{
    graph_lock(event->context);
    attend(event);
    cl_int status = disclose_status(event);
    graph_unlock(event->context);
    return status;
}

static struct command *command_at(struct list *queue_link)
{
    return CONTAINER_OF(queue_link, struct command, queue_link);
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

/* How many of the queue's newest commands stand for all of them. */
static size_t count_unsummed(cl_command_queue queue)
{
    size_t count = 0;

    for (struct list *link = queue->commands.previous; link != &queue->commands;
         link = link->previous) {
        count++;
        if (command_at(link)->follows_all)
            break;
    }
    return count;
}

/* An in-order queue already makes a command wait for an earlier one, and fail with it. */
static bool is_implied(cl_command_queue queue, cl_event before)
{
    return before->queue == queue && queue_is_in_order(queue) && !event_has_finished(before) &&
           as_command(before)->serial > queue->forgiven_serial;
}

static bool add_edges(struct command *command, const struct request *request)
{
    cl_command_queue queue = request->queue;
    size_t earlier = command->follows_all ? count_unsummed(queue) : 0;
    bool needs_barrier = !command->follows_all && queue->barrier;

    command->edges = calloc(earlier + request->wait_count + 1, sizeof(*command->edges));
    if (!command->edges)
        return false;
    for (struct list *link = queue->commands.previous; earlier--; link = link->previous)
        add_edge(command, &command_at(link)->event, true);
    if (needs_barrier)
        add_edge(command, &queue->barrier->event, true);
    for (cl_uint i = 0; i < request->wait_count; i++)
        if (!is_implied(queue, request->waits[i]))
            add_edge(command, request->waits[i], false);
    return true;
}

static bool enter_queue(struct command *command, const struct request *request)
{
    cl_command_queue queue = request->queue;

    if (queue_is_in_order(queue)) {
        command->follows_all = true;
        command->is_doomed = queue->has_unseen_fault;
    }
    if (!model_clock_add_command(command, request) || !add_edges(command, request)) {
        model_clock_finish(&command->event, CL_OUT_OF_HOST_MEMORY);
        return false;
    }
    command->serial = ++queue->last_serial;
    list_append(&queue->commands, &command->queue_link);
    if (command->is_barrier)
        queue->barrier = command;
    put_on_agenda(object_hold(command));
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
    if (request->blocking) {
        attend(event);
        error = disclose_status(event);
    } else {
        work_through_agenda(event->context);
    }
    if (!error && request->event)
        *request->event = event;
    graph_unlock(event->context);
    return error;
}
