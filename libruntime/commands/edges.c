// SPDX-License-Identifier: MIT
#include "libruntime/commands/edges.h"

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
    object_drop_later(edge->before, &after->event.context->graph.disposals);
    edge->before = NULL;
}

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

bool edges_add(struct command *command, const struct request *request)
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

void edges_remove(struct command *command)
{
    for (size_t i = command->first_open_edge; i < command->edge_count; i++)
        if (command->edges[i].before)
            remove_edge(&command->edges[i]);
    free(command->edges);
    command->edges = NULL;
    command->edge_count = 0;
}

void edges_resolve(cl_event event)
{
    while (!list_is_empty(&event->dependents)) {
        struct edge *edge = CONTAINER_OF(event->dependents.next, struct edge, link);
        inherit_outcome(edge->after, event, edge->passes_failure);
        graph_put_on_agenda(edge->after);
        remove_edge(edge);
    }
}

void edges_offer_fence(struct command *command)
{
    struct list *dependents = &command->event.dependents;

    for (struct list *link = dependents->next; link != dependents; link = link->next) {
        struct edge *edge = CONTAINER_OF(link, struct edge, link);
        offer_fence(edge);
        graph_put_on_agenda(edge->after);
    }
}

void edges_hurry(struct command *command)
{
    if (command->has_hurried_dependencies)
        return;
    command->has_hurried_dependencies = true;
    for (size_t i = 0; i < command->edge_count; i++)
        if (command->edges[i].before)
            graph_hurry(command->edges[i].before);
}

/* The dependency at an edge of a command that may start, unless the card has run it well. */
static struct command *awaited_at(const struct edge *edge)
{
    struct command *before = edge->before ? as_command(edge->before) : NULL;
    return before && (before->stage < STAGE_ENDED || before->trouble) ? before : NULL;
}

/* A dependency in the middle of a job that has gone to the driver turns out to have no fence. */
bool edges_secure_fences(struct command *command)
{
    for (size_t i = command->first_open_edge; i < command->edge_count; i++) {
        struct command *before = awaited_at(&command->edges[i]);
        if (before && !channel_fence(before))
            withdraw_fence(&command->edges[i]);
    }
    return !command->unfenced_count;
}

unsigned edges_list_awaited(const struct command *command, struct command **awaited)
{
    unsigned count = 0;

    for (size_t i = command->first_open_edge; i < command->edge_count; i++) {
        struct command *before = awaited_at(&command->edges[i]);
        if (before)
            awaited[count++] = before;
    }
    return count;
}

struct command *edges_oldest(struct command *command)
{
    while (command->first_open_edge < command->edge_count &&
           !command->edges[command->first_open_edge].before)
        command->first_open_edge++;
    if (command->first_open_edge == command->edge_count)
        return NULL;
    return as_command(command->edges[command->first_open_edge].before);
}
