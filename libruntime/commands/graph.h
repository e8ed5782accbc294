/* SPDX-License-Identifier: MIT */
/* The event graph of a context. graph.c explains it. */
#ifndef HEDDLE_RUNTIME_GRAPH_H
#define HEDDLE_RUNTIME_GRAPH_H

#include "libruntime/support/list.h"
#include "libruntime/support/opencl.h"

#include <pthread.h>

struct command;
struct request;

struct graph {
    /* Guards the context's events, commands, queues and channels. */
    pthread_mutex_t lock;
    /* Something has happened to an event that has attendants. */
    pthread_cond_t changed;
    /* Commands that may be able to move on. */
    struct list agenda;
    /* Objects to destroy once the lock is free, since that may call the application. */
    struct list disposals;
    /* Unfinished commands that have reached a channel, with HOST_WRITTEN and HOST_WRITTEN_AFTER. */
    size_t host_writers;
    size_t late_host_writers;
};

void graph_init(struct graph *graph);
void graph_finish(struct graph *graph);

void graph_lock(cl_context context);
/* This may destroy the context, unless the caller holds it. */
void graph_unlock(cl_context context);

/* These take the lock. */

/* On an error, the command has either finished or never entered the graph. */
cl_int graph_enqueue(struct command *command, const struct request *request);
/* Sends the card all that is ready for it. */
void graph_flush(cl_context context);
/* False if it was set already. */
bool graph_set_user_event(cl_event event, cl_int status);
/* These two return the event's status. */
cl_int graph_poll(cl_event event);
cl_int graph_wait(cl_event event);
/* Returns an error if a command went wrong by itself and the application has not seen that yet. */
cl_int graph_wait_for_queue(cl_command_queue queue);

/* These need the lock. */

/* Asks that the event's end be noticed at once, though no thread waits for it. */
void graph_hurry(cl_event event);
void graph_put_on_agenda(struct command *command);
void graph_command_ended(struct command *command);
/* Moves every command on as far as it can go. It releases the lock for host steps. */
void graph_update(cl_context context);
/* As graph_wait(). It releases the lock while it sleeps. */
cl_int graph_attend(cl_event event);
/* Call this before sleeping with the lock released. */
void graph_post_disposals(cl_context context);

#endif
