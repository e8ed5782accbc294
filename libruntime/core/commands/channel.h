/* SPDX-License-Identifier: MIT */
/* The driver's queues, and the jobs on them. Hold the scheduler's lock. */
#ifndef HEDDLE_CORE_CHANNEL_H
#define HEDDLE_CORE_CHANNEL_H

#include "libruntime/core/commands/scheduler.h"

/* Memory for staging and printf. A stream stuck behind a long kernel leaves some for others. */
#define STREAM_SCRATCH_SIZE HEAP_SPARE_SIZE
#define CLIENT_SCRATCH_SIZE (4 * STREAM_SCRATCH_SIZE)

/* One client's channels, and what they share. */
struct channel_set {
    struct client *client;
    struct list channels;
    unsigned channel_count;
    /* Jobs that are not in use are kept for their events. */
    struct list spare_jobs;
    uint32_t event_count;
    uint64_t last_wait_ns;
    size_t jobs_in_use;
    bool is_closing;
    /* The commands in the channels, and the memory that prepared ones have. */
    struct budget load;
    struct budget scratch;
};

/* A run of commands that the driver takes in one submit. */
struct job {
    struct list link;
    struct channel_set *set;
    uint32_t event;
    /* Its nodes that are not known to have ended, in order. */
    struct list nodes;
    /* The one that its event stands for. Only compare it: it may be gone. */
    const struct node *last;
    /* Their packets, side by side, if there are several. */
    struct block packets;
    /* Its nodes, sleeping threads and channels. The event is reused after the last. */
    unsigned users;
};

/* The jobs that another waits for. */
struct job_list {
    unsigned count;
    struct job *jobs[MAX_FENCES];
};

static inline struct node *node_in_batch(struct list *batch_link)
{
    return CONTAINER_OF(batch_link, struct node, batch_link);
}

/* channel.c */

bool channel_set_create(struct client *client);
/* Ends the nodes whose records show that they have ended. Makes no ioctl. */
void channels_reap(void);
/* Submits every batch. */
void channels_flush(void);

/* Adds a node to a batch, if that ends with a dependency of it and holds all the others. */
bool channel_join(struct node *node, struct node *const *awaited, unsigned count);
/* Submits the batch that a node is in. Returns whether it has an event to itself. */
bool channel_secure(struct node *node);
/* Starts a batch with a node whose dependencies are secured. False if it should try again later. */
bool channel_begin(struct node *node, struct node *const *awaited, unsigned count);

/* Asks that a node's end be noticed at once, though no thread waits for it. It may be NULL. */
void channel_hurry(struct node *node);
/* Sleeps, with the lock released, until a node in a job may have ended. */
void channel_wait(struct node *node);

/* job.c */

/*
 * Makes a job of a batch's first nodes, up to one that ends a job, and moves them to it. Returns a
 * negative errno, and then leaves them all in the batch.
 */
int job_submit(struct list *batch, uint32_t queue, const struct job_list *waits, struct job **job);
/* Waits until a deadline, and says whether the job has ended. It needs a user, but no lock. */
bool job_wait(const struct job *job, int64_t deadline_ns);
struct job *job_hold(struct job *job);
/* It may be NULL. */
void job_release(struct job *job);
void jobs_free_spare(struct channel_set *set);

#endif
