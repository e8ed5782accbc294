// SPDX-License-Identifier: MIT
/*
 * A channel is one of the driver's queues, which runs its jobs in order. A command goes where it
 * will not wait for anything that it does not depend on, and channels are made as that requires.
 *
 * A submit costs far more than a packet, so a chain of commands, each depending on the one before,
 * gathers in the channel's batch. The first failure ends a job, just as it ends such a chain.
 *
 * Each channel has a watcher thread, which submits the batches and notices the ends that no
 * application thread does. Waking a thread is dear, so unless a command is urgent the watcher
 * only looks now and then.
 */
#include "libruntime/commands/channel.h"

#include "libruntime/commands/job.h"
#include "libruntime/support/numbers.h"

#include <errno.h>
#include <stdlib.h>

#define NAP_NS (NS_PER_SECOND / 200)
/* No interrupt tells of a command in the middle of a job, so its record is polled. */
#define POLL_NS (NS_PER_SECOND / 1000)

#define MAX_BATCH_SIZE 64
/* With this many commands on a card, others wait in its backlog: the driver takes only so many. */
#define MAX_LOAD (DRM_HEDDLE_MAX_JOBS / 2)
/* How many channels one out-of-order queue may keep busy for each engine. */
#define MAX_CHANNELS_PER_ENGINE 4

struct channel {
    struct list link;
    struct channel_set *set;
    uint32_t id;

    /* The commands that have not been submitted, and what the first of them waits for. */
    struct list batch;
    unsigned batch_size;
    struct fences fences;
    /* A launch has been submitted ahead of the next flush, so that the card has work. */
    bool has_head_start;

    /* The jobs that are not known to have ended, oldest first. */
    struct list jobs;
    /* Of the commands in the batch and the jobs: how many, how many are urgent, and the newest. */
    size_t load;
    size_t urgent_count;
    struct command *tail;

    pthread_t watcher;
    pthread_cond_t wake;
    /* The watcher sleeps with no time limit. */
    bool is_dormant;
    bool was_used;
};

static struct job *job_at(struct list *link)
{
    return CONTAINER_OF(link, struct job, link);
}

static struct channel *channel_at(struct list *link)
{
    return CONTAINER_OF(link, struct channel, link);
}

/* Ending. */

static void end_command(struct command *command)
{
    struct channel *channel = command->channel;

    list_remove(&command->batch_link);
    channel->load--;
    channel->set->load--;
    channel->urgent_count -= command->is_urgent;
    if (channel->tail == command)
        channel->tail = NULL;
    command->channel = NULL;
    graph_command_ended(command);
}

/* Ends the commands that have records, or all of them. Says whether none is left. */
static bool reap_job(struct job *job, bool has_ended)
{
    while (!list_is_empty(&job->commands)) {
        struct command *command = batched_command(job->commands.next);
        uint32_t status = __atomic_load_n(&command->record->status, __ATOMIC_ACQUIRE);
        if (status == HEDDLE_STATUS_PENDING && !has_ended)
            return false;
        has_ended |= status != HEDDLE_STATUS_OK;
        end_command(command);
    }
    list_remove(&job->link);
    return true;
}

void channel_set_reap(struct channel_set *set)
{
    for (struct list *link = set->channels.next; link != &set->channels; link = link->next) {
        struct list *jobs = &channel_at(link)->jobs;
        while (!list_is_empty(jobs) && reap_job(job_at(jobs->next), false))
            continue;
    }
}

static void wait_for_job(struct job *job, int64_t patience_ns)
{
    job->users++;
    if (job_sleep(job, patience_ns ? (int64_t)monotonic_ns() + patience_ns : INT64_MAX))
        reap_job(job, true);
    job_release(job);
}

void channel_wait(struct command *command)
{
    wait_for_job(command->job, command->job->last == command ? 0 : POLL_NS);
}

void channel_leave(struct command *command)
{
    if (command->job)
        job_release(command->job);
    command->job = NULL;
}

/* Submitting. */

bool channel_set_is_full(const struct channel_set *set)
{
    return set->load >= MAX_LOAD;
}

static const char *describe_refusal(int error)
{
    return error == -ENODEV ? "the card is gone" : "the driver refused the job";
}

static void flush(struct channel *channel)
{
    while (!list_is_empty(&channel->batch)) {
        struct job *job;
        int error = job_submit(&channel->batch, channel->id, &channel->fences, &job);
        fences_clear(&channel->fences);
        if (!error) {
            list_append(&channel->jobs, &job->link);
            fences_add(&channel->fences, job);
            continue;
        }
        while (!list_is_empty(&channel->batch)) {
            struct command *command = batched_command(channel->batch.next);
            command->trouble = describe_refusal(error);
            end_command(command);
        }
    }
    fences_clear(&channel->fences);
    channel->batch_size = 0;
}

void channel_set_flush(struct channel_set *set)
{
    for (struct list *link = set->channels.next; link != &set->channels; link = link->next) {
        flush(channel_at(link));
        channel_at(link)->has_head_start = false;
    }
}

bool channel_fence(struct command *command)
{
    if (command->stage == STAGE_BATCHED)
        flush(command->channel);
    return command->job && command->job->last == command;
}

void channel_hurry(struct command *command)
{
    struct channel *channel = command->channel;

    if (!channel)
        return;
    if (channel->urgent_count++ == 0)
        pthread_cond_signal(&channel->wake);
    command->ends_job = true;
    if (command->stage == STAGE_BATCHED)
        flush(channel);
}

static void add_to_batch(struct channel *channel, struct command *command)
{
    bool is_head_start = command->engine == ENGINE_COMPUTE && !channel->has_head_start;

    command->stage = STAGE_BATCHED;
    command->channel = channel;
    list_append(&channel->batch, &command->batch_link);
    channel->tail = command;
    channel->load++;
    channel->set->load++;
    channel->was_used = true;
    channel->has_head_start |= is_head_start;
    if (channel->is_dormant) {
        channel->is_dormant = false;
        pthread_cond_signal(&channel->wake);
    }
    if (command->is_urgent)
        channel_hurry(command);
    else if (++channel->batch_size == MAX_BATCH_SIZE || is_head_start)
        flush(channel);
}

bool channel_join(struct command *command, struct command *const *awaited, unsigned count)
{
    struct channel *channel = count ? awaited[0]->channel : NULL;
    bool follows_tail = false;

    for (unsigned i = 0; i < count; i++) {
        if (awaited[i]->stage != STAGE_BATCHED || awaited[i]->channel != channel ||
            awaited[i]->event.queue != command->event.queue)
            return false;
        follows_tail |= awaited[i] == channel->tail;
    }
    if (follows_tail)
        add_to_batch(channel, command);
    return follows_tail;
}

/* Watching. */

static void watch_oldest_job(struct channel *channel)
{
    struct job *job = job_at(channel->jobs.next);

    if (batched_command(job->commands.next) == job->last)
        wait_for_job(job, 0);
    else
        wait_for_job(job, channel->urgent_count ? POLL_NS : NAP_NS);
}

static void *watch(void *argument)
{
    struct channel *channel = argument;
    cl_context context = channel->set->context;

    graph_lock(context);
    while (!channel->set->is_stopping) {
        bool is_pressed = channel->urgent_count || !list_is_empty(&channel->set->backlog);
        if (!list_is_empty(&channel->jobs) && (is_pressed || !channel->was_used)) {
            watch_oldest_job(channel);
            /* Let the next few jobs end unwatched. */
            channel->was_used = true;
        } else if (channel->was_used || channel->load) {
            channel->was_used = false;
            wait_until(&channel->wake, &context->graph.lock, monotonic_ns() + NAP_NS);
        } else {
            channel->is_dormant = true;
            pthread_cond_wait(&channel->wake, &context->graph.lock);
        }
        graph_update(context);
        /* Destroying the context here would wait for this very thread. */
        graph_post_disposals(context);
    }
    pthread_mutex_unlock(&context->graph.lock);
    return NULL;
}

/* Choosing. */

static void destroy_channel(struct channel *channel)
{
    struct client *client = channel->set->client;

    client->driver->queue_destroy(client->file, channel->id);
    pthread_cond_destroy(&channel->wake);
    free(channel);
}

static struct channel *create_channel(struct channel_set *set)
{
    struct client *client = set->client;

    if (set->channel_count >= client->card->info.max_queues)
        return NULL;
    struct channel *channel = calloc(1, sizeof(*channel));
    if (!channel)
        return NULL;
    if (client->driver->queue_create(client->file, DRM_HEDDLE_PRIORITY_NORMAL, &channel->id)) {
        free(channel);
        return NULL;
    }
    channel->set = set;
    list_init(&channel->batch);
    list_init(&channel->jobs);
    pthread_cond_init(&channel->wake, NULL);
    if (thread_start(&channel->watcher, "cl-watcher", watch, channel)) {
        destroy_channel(channel);
        return NULL;
    }
    list_append(&set->channels, &channel->link);
    set->channel_count++;
    return channel;
}

static struct channel *less_loaded(struct channel *best, struct channel *channel)
{
    return !best || channel->load < best->load ? channel : best;
}

static struct channel *choose_channel(const struct command *command, struct command *const *awaited,
                                      unsigned count)
{
    struct channel_set *set = &command->port->channels;
    struct channel *own = NULL, *any = NULL;
    unsigned own_count = 0;

    for (unsigned i = 0; i < count; i++)
        if (awaited[i]->channel && awaited[i]->channel->tail == awaited[i])
            return awaited[i]->channel;
    for (struct list *link = set->channels.next; link != &set->channels; link = link->next) {
        struct channel *channel = channel_at(link);
        const struct command *tail = channel->tail;
        if (!channel->load)
            return channel;
        any = less_loaded(any, channel);
        if (tail && tail->event.queue == command->event.queue && tail->engine == command->engine) {
            own = less_loaded(own, channel);
            own_count++;
        }
    }
    struct channel *fresh = own_count < MAX_CHANNELS_PER_ENGINE ? create_channel(set) : NULL;
    if (fresh)
        return fresh;
    return own ? own : any;
}

void channel_begin(struct command *command, struct command *const *awaited, unsigned count)
{
    struct channel *channel = choose_channel(command, awaited, count);

    if (!channel) {
        command->trouble = "the driver has no queue for it";
        graph_command_ended(command);
        return;
    }
    flush(channel);
    for (unsigned i = 0; i < count; i++)
        fences_add(&channel->fences, awaited[i]->job);
    add_to_batch(channel, command);
}

void channel_set_init(struct channel_set *set, cl_context context, struct client *client)
{
    *set = (struct channel_set){.context = context, .client = client};
    list_init(&set->channels);
    list_init(&set->spare_jobs);
    list_init(&set->backlog);
}

void channel_set_stop(struct channel_set *set)
{
    graph_lock(set->context);
    set->is_stopping = true;
    for (struct list *link = set->channels.next; link != &set->channels; link = link->next)
        pthread_cond_signal(&channel_at(link)->wake);
    graph_unlock(set->context);
    for (struct list *link = set->channels.next; link != &set->channels; link = link->next)
        pthread_join(channel_at(link)->watcher, NULL);
}

void channel_set_finish(struct channel_set *set)
{
    for (struct list *link; (link = list_pop(&set->channels));)
        destroy_channel(channel_at(link));
    jobs_free_spare(set);
}
