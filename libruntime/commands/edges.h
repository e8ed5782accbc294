/* SPDX-License-Identifier: MIT */
/* The edges of the event graph, each from an event to a command. All need the graph's lock. */
#ifndef HEDDLE_RUNTIME_EDGES_H
#define HEDDLE_RUNTIME_EDGES_H

#include "libruntime/commands/command.h"

/* NULL for a user event. */
static inline struct command *as_command(cl_event event)
{
    return event->queue ? CONTAINER_OF(event, struct command, event) : NULL;
}

static inline struct command *command_at(struct list *queue_link)
{
    return CONTAINER_OF(queue_link, struct command, queue_link);
}

/* From the queue's order and the wait list. False if memory has run out. */
bool edges_add(struct command *command, const struct request *request);
void edges_remove(struct command *command);

/* These two tell those that depend on something: it has finished, or it has reached a channel. */
void edges_resolve(cl_event event);
void edges_offer_fence(struct command *command);

/* Asks that the end of each dependency be noticed at once. */
void edges_hurry(struct command *command);
/* Lists the dependencies that the card must still wait for, and returns their number. */
unsigned edges_list_awaited(const struct command *command, struct command **awaited);
/* Whether each of those has a fence of its own. */
bool edges_secure_fences(struct command *command);
/* The oldest open dependency; NULL if there is none, or it is a user event. */
struct command *edges_oldest(struct command *command);

#endif
