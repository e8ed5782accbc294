// SPDX-License-Identifier: MIT
#include "libruntime/core/base/observer.h"
#include "libruntime/core/commands/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int take_job(struct channel_set *set, struct job **job)
{
    struct list *spare = list_pop(&set->spare_jobs);

    *job = spare ? CONTAINER_OF(spare, struct job, link) : calloc(1, sizeof(**job));
    if (!*job)
        return -ENOMEM;
    int error = spare ? 0 : set->client->driver->sync_create(set->client->file, &(*job)->sync);
    if (error) {
        free(*job);
        return error;
    }
    (*job)->set = set;
    list_init(&(*job)->nodes);
    set->jobs_in_use++;
    return 0;
}

struct job *job_hold(struct job *job)
{
    job->users++;
    return job;
}

void job_release(struct job *job)
{
    if (!job || --job->users)
        return;
    block_free(&job->packets);
    list_append(&job->set->spare_jobs, &job->link);
    if (!--job->set->jobs_in_use && job->set->is_closing)
        pthread_cond_broadcast(&scheduler.changed);
}

void jobs_free_spare(struct channel_set *set)
{
    for (struct list *link; (link = list_pop(&set->spare_jobs));) {
        struct job *job = CONTAINER_OF(link, struct job, link);
        set->client->driver->sync_destroy(set->client->file, job->sync);
        free(job);
    }
}

/* Chooses the job's last node, and says where the packets up to it lie. */
static void gather_packets(struct job *job, struct list *batch, struct driver_job *submission)
{
    struct node *first = node_in_batch(batch->next), *last = first;
    uint32_t size = first->command->packet->size;

    while (!last->ends_job && last->batch_link.next != batch) {
        last = node_in_batch(last->batch_link.next);
        size += last->command->packet->size;
    }
    char *end = last == first
                    ? NULL
                    : block_allocate_mapped(&job->packets, job->set->client, PLACE_COMMANDS, size);
    if (!end) {
        job->last = first;
        submission->commands = command_address_of(first->command, first->command->packet);
        submission->size = first->command->packet->size;
        return;
    }
    for (struct list *link = batch->next; link != last->batch_link.next; link = link->next) {
        const struct heddle_packet_header *packet = node_in_batch(link)->command->packet;
        end = mempcpy(end, packet, packet->size);
    }
    job->last = last;
    submission->commands = job->packets.address;
    submission->size = size;
}

int job_submit(struct list *batch, uint32_t queue, const struct job_list *waits, struct job **job)
{
    struct client *client = node_in_batch(batch->next)->command->client;
    uint32_t syncs[MAX_FENCES];

    int error = take_job(client->channels, job);
    if (error)
        return error;
    for (unsigned i = 0; i < waits->count; i++)
        syncs[i] = waits->jobs[i]->sync;
    struct driver_job submission = {
        .queue = queue, .waits = syncs, .wait_count = waits->count, .signal = (*job)->sync};
    gather_packets(*job, batch, &submission);
    struct heddle_moment start = observer.driver_called ? moment_now() : (struct heddle_moment){0};
    error = client->driver->submit(client->file, &submission);
    if (observer.driver_called)
        observer.driver_called(start);
    if (error) {
        job_release(job_hold(*job));
        return error;
    }
    for (struct node *node = NULL; node != (*job)->last;) {
        node = node_in_batch(list_pop(batch));
        list_append(&(*job)->nodes, &node->batch_link);
        node->job = job_hold(*job);
        if (observer.submitted)
            observer.submitted(node->command, start);
    }
    return 0;
}

/* After any other error the card is gone, and the records show what never finished. */
bool job_wait(const struct job *job, int64_t deadline_ns)
{
    struct client *client = job->set->client;

    return client->driver->sync_wait(client->file, job->sync, deadline_ns) != -ETIME;
}
