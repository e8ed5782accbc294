// SPDX-License-Identifier: MIT
#include "libruntime/commands/job.h"
#include "libruntime/tools/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void fences_add(struct fences *fences, struct job *job)
{
    job->users++;
    fences->jobs[fences->count++] = job;
}

void fences_clear(struct fences *fences)
{
    while (fences->count)
        job_release(fences->jobs[--fences->count]);
}

static int take_job(struct channel_set *set, struct job **job)
{
    struct list *spare = list_pop(&set->spare_jobs);
    if (spare) {
        *job = CONTAINER_OF(spare, struct job, link);
        return 0;
    }
    *job = calloc(1, sizeof(**job));
    if (!*job)
        return -ENOMEM;
    (*job)->set = set;
    list_init(&(*job)->commands);
    int error = set->client->driver->sync_create(set->client->file, &(*job)->sync);
    if (error)
        free(*job);
    return error;
}

static void put_job(struct job *job)
{
    block_free(&job->packets);
    list_append(&job->set->spare_jobs, &job->link);
}

void job_release(struct job *job)
{
    if (--job->users == 0)
        put_job(job);
}

void jobs_free_spare(struct channel_set *set)
{
    for (struct list *link; (link = list_pop(&set->spare_jobs));) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        set->client->driver->sync_destroy(set->client->file, job->sync);
        free(job);
    }
}

/* Chooses the job's last command, and says where the packets up to it lie. */
static void gather_packets(struct job *job, struct list *batch, struct driver_job *submission)
{
    struct command *first = batched_command(batch->next), *last = first;
    uint32_t size = first->packet->size;

    while (!last->ends_job && last->batch_link.next != batch) {
        last = batched_command(last->batch_link.next);
        size += last->packet->size;
    }
    char *end = last == first
                    ? NULL
                    : block_allocate_mapped(&job->packets, job->set->client, PLACE_COMMANDS, size);
    if (!end) {
        job->last = first;
        submission->commands = command_address_of(first, first->packet);
        submission->size = first->packet->size;
        return;
    }
    for (struct list *link = batch->next; link != last->batch_link.next; link = link->next) {
        const struct heddle_packet_header *packet = batched_command(link)->packet;
        end = mempcpy(end, packet, packet->size);
    }
    job->last = last;
    submission->commands = job->packets.address;
    submission->size = size;
}

static void adopt_commands(struct job *job, struct list *batch, struct heddle_moment submitted)
{
    struct command *command;

    do {
        command = batched_command(list_pop(batch));
        list_append(&job->commands, &command->batch_link);
        command->job = job;
        command->submitted = submitted;
        command->stage = STAGE_SUBMITTED;
        job->users++;
    } while (command != job->last);
}

int job_submit(struct list *batch, uint32_t queue, const struct fences *fences, struct job **job)
{
    struct port *port = batched_command(batch->next)->port;
    uint32_t waits[MAX_FENCES];

    int error = take_job(&port->channels, job);
    if (error)
        return error;
    for (unsigned i = 0; i < fences->count; i++)
        waits[i] = fences->jobs[i]->sync;
    struct driver_job submission = {
        .queue = queue, .waits = waits, .wait_count = fences->count, .signal = (*job)->sync};
    gather_packets(*job, batch, &submission);
    struct heddle_moment submitted = log_is_kept() ? log_now() : (struct heddle_moment){0};
    error = port->client.driver->submit(port->client.file, &submission);
    if (log_is_kept())
        log_span(HEDDLE_LOG_SUBMISSION, "submit", submitted);
    if (error)
        put_job(*job);
    else
        adopt_commands(*job, batch, submitted);
    return error;
}

bool job_sleep(const struct job *job, int64_t deadline_ns)
{
    struct client *client = job->set->client;
    pthread_mutex_t *lock = &job->set->context->graph.lock;

    pthread_mutex_unlock(lock);
    int error = client->driver->sync_wait(client->file, job->sync, deadline_ns);
    pthread_mutex_lock(lock);
    /* After any other error the card is gone, and the records show what never finished. */
    return error != -ETIME;
}
