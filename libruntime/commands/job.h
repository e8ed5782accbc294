/* SPDX-License-Identifier: MIT */
/* A job is a run of commands that the driver takes in one submit. Hold the graph's lock. */
#ifndef HEDDLE_RUNTIME_JOB_H
#define HEDDLE_RUNTIME_JOB_H

#include "libruntime/commands/command.h"

struct job {
    struct list link;
    struct channel_set *set;
    uint32_t sync;
    /* Its commands that are not known to have ended, in order. */
    struct list commands;
    /* The one that its fence stands for. Only compare it: it may be gone. */
    const struct command *last;
    /* Their packets, side by side, if there are several. */
    struct block packets;
    /* Its commands, sleeping threads and waiting batches. The syncobj is reused after the last. */
    unsigned users;
};

/* The jobs that another waits for. */
struct fences {
    unsigned count;
    struct job *jobs[MAX_FENCES];
};

void fences_add(struct fences *fences, struct job *job);
void fences_clear(struct fences *fences);

/*
 * Makes a job of a batch's first commands, up to one that ends a job, and moves them to it.
 * Returns a negative errno, and then leaves them all in the batch.
 */
int job_submit(struct list *batch, uint32_t queue, const struct fences *fences, struct job **job);
/* Sleeps with the lock released, and says whether the job has ended. The caller is a user. */
bool job_sleep(const struct job *job, int64_t deadline_ns);
void job_release(struct job *job);
void jobs_free_spare(struct channel_set *set);

static inline struct command *batched_command(struct list *batch_link)
{
    return CONTAINER_OF(batch_link, struct command, batch_link);
}

#endif
