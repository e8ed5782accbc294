// SPDX-License-Identifier: MIT
/*
 * A channel is one of the driver's queues, which runs its jobs in order. A command goes where it
 * will not wait for anything that it does not depend on, and channels are made as that requires.
 * A card has only so many queues for all processes, so a channel gives its own back when it has
 * been idle for a while, or sooner if another context needs one.
 *
 * A submit costs far more than a packet, so a chain of commands, each depending on the one before,
 * gathers in the channel's batch. The first failure ends a job, just as it ends such a chain.
 *
 * Each channel has a watcher thread, which submits the batches and notices the ends that no
 * application thread does. Waking a thread is slow, so unless a command is urgent the watcher
 * only looks now and then. It frees the channel once that is closed.
 */
#include "libruntime/core/commands/channel.h"

#include "libruntime/core/base/numbers.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

/* No interrupt tells of a command in the middle of a job, so its record is polled. */
#define POLL_NS     (NS_PER_SECOND / 1000)
#define SPIN_NS     (NS_PER_SECOND / 8000)
#define MAX_IDLE_NS (2 * NS_PER_SECOND)

#define MAX_BATCH_SIZE 64
/* With this many commands on a card, others wait: the driver takes only so many. */
#define MAX_LOAD (DRM_HEDDLE_MAX_JOBS / 2)
/* How many channels the unordered commands of one stream may keep busy for each engine. */
#define MAX_CHANNELS_PER_ENGINE 4

struct channel {
    /* NULL once it is closed. */
    struct channel_set *set;
    struct list set_link;
    /* Among the scheduler's busy or idle channels. */
    struct list link;
    bool is_busy;
    uint32_t id;

    /* The nodes that have not been submitted, and what the first of them waits for. */
    struct list batch;
    unsigned batch_size;
    struct job_list waits;
    /* A launch has been submitted ahead of the next flush, so that the card has work. */
    bool has_head_start;

    /* The jobs that are not known to have ended, oldest first; and the newest of all. */
    struct list jobs;
    struct job *last_job;
    /* Of the nodes in the batch and the jobs: how many, how many are urgent, and the newest. */
    size_t load;
    size_t urgent_count;
    struct node *tail;

    pthread_cond_t wake;
    /* The watcher is in a long sleep. */
    bool is_dormant;
    bool was_used;
};

static struct job *oldest_job(struct channel *channel)
{
    return list_is_empty(&channel->jobs) ? NULL
                                         : CONTAINER_OF(channel->jobs.next, struct job, link);
}

static struct channel *channel_at(struct list *link)
{
    return CONTAINER_OF(link, struct channel, link);
}

static struct channel *channel_in_set(struct list *set_link)
{
    return CONTAINER_OF(set_link, struct channel, set_link);
}

static void set_busy(struct channel *channel, bool is_busy)
{
    if (channel->is_busy == is_busy)
        return;
    channel->is_busy = is_busy;
    list_remove(&channel->link);
    list_append(is_busy ? &scheduler.busy_channels : &scheduler.idle_channels, &channel->link);
}

/* Ending. */

static void end_in_channel(struct node *node)
{
    struct channel *channel = node->channel;

    list_remove(&node->batch_link);
    channel->load--;
    channel->set->load.used--;
    channel->urgent_count -= node->is_urgent;
    if (channel->tail == node)
        channel->tail = NULL;
    node->channel = NULL;
    node_end(node);
}

/* Ends the nodes that have records, or all of them. Says whether none is left. */
static bool reap_job(struct job *job, bool has_ended)
{
    while (!list_is_empty(&job->nodes)) {
        struct node *node = node_in_batch(job->nodes.next);
        uint32_t status = __atomic_load_n(&node->command->record->status, __ATOMIC_ACQUIRE);
        if (status == HEDDLE_STATUS_PENDING && !has_ended)
            return false;
        has_ended |= status != HEDDLE_STATUS_OK;
        end_in_channel(node);
    }
    list_remove(&job->link);
    return true;
}

void channels_reap(void)
{
    struct list *busy = &scheduler.busy_channels;

    for (struct list *link = busy->next; link != busy; link = link->next)
        for (struct job *job; (job = oldest_job(channel_at(link))) && reap_job(job, false);)
            continue;
}

static void sleep_on_job(struct job *job, int64_t patience_ns)
{
    job_hold(job);
    pthread_mutex_unlock(&scheduler.lock);
    bool has_ended = job_wait(job, patience_ns ? (int64_t)monotonic_ns() + patience_ns : INT64_MAX);
    scheduler_lock();
    if (has_ended)
        reap_job(job, true);
    job_release(job);
}

/* Says whether the job's last record has come. Others get the lock and the core meanwhile. */
static bool spin_on_job(struct job *job, uint64_t deadline_ns)
{
    do {
        pthread_mutex_unlock(&scheduler.lock);
        __builtin_ia32_pause();
        sched_yield();
        scheduler_lock();
        channels_reap();
    } while (!list_is_empty(&job->nodes) && monotonic_ns() < deadline_ns);
    return list_is_empty(&job->nodes);
}

/* A short job ends sooner than an interrupt could wake its waiter, so after one it spins first. */
void channel_wait(struct node *node)
{
    struct job *job = job_hold(node->job);
    bool is_last = job->last == node;
    uint64_t start = monotonic_ns();

    if (!is_last || job->set->last_wait_ns > 2 * SPIN_NS || !spin_on_job(job, start + SPIN_NS))
        sleep_on_job(job, is_last ? 0 : POLL_NS);
    job->set->last_wait_ns = monotonic_ns() - start;
    job_release(job);
}

/* Submitting. */

static void clear_waits(struct channel *channel)
{
    while (channel->waits.count)
        job_release(channel->waits.jobs[--channel->waits.count]);
}

static void flush(struct channel *channel)
{
    while (!list_is_empty(&channel->batch)) {
        struct job *job;
        int error = job_submit(&channel->batch, channel->id, &channel->waits, &job);

        clear_waits(channel);
        if (!error) {
            list_append(&channel->jobs, &job->link);
            job_release(channel->last_job);
            channel->last_job = job_hold(job);
            channel->waits.jobs[channel->waits.count++] = job_hold(job);
        }
        while (error && !list_is_empty(&channel->batch)) {
            struct node *node = node_in_batch(channel->batch.next);
            node->command->failure =
                error == -ENODEV ? "the card is gone" : "the driver refused the job";
            end_in_channel(node);
        }
    }
    clear_waits(channel);
    channel->batch_size = 0;
}

void channels_flush(void)
{
    for (struct list *link = scheduler.busy_channels.next; link != &scheduler.busy_channels;) {
        struct channel *channel = channel_at(link);

        link = link->next;
        flush(channel);
        channel->has_head_start = false;
        set_busy(channel, channel->load);
    }
}

bool channel_secure(struct node *node)
{
    if (node->channel && !node->job)
        flush(node->channel);
    return node->job && node->job->last == node;
}

static void count_urgent(struct node *node)
{
    if (node->channel->urgent_count++ == 0)
        pthread_cond_signal(&node->channel->wake);
    node->ends_job = true;
    channel_secure(node);
}

void channel_hurry(struct node *node)
{
    if (!node || node->is_urgent)
        return;
    node->is_urgent = true;
    if (node->channel)
        count_urgent(node);
}

static void add_to_batch(struct channel *channel, struct node *node)
{
    bool is_head_start = node->command->engine == ENGINE_COMPUTE && !channel->has_head_start;

    node->stage = STAGE_SUBMITTED;
    node->channel = channel;
    list_append(&channel->batch, &node->batch_link);
    set_busy(channel, true);
    channel->tail = node;
    channel->load++;
    channel->set->load.used++;
    channel->was_used = true;
    channel->has_head_start |= is_head_start;
    if (channel->is_dormant) {
        channel->is_dormant = false;
        pthread_cond_signal(&channel->wake);
    }
    if (node->is_urgent)
        count_urgent(node);
    else if (++channel->batch_size == MAX_BATCH_SIZE || is_head_start)
        flush(channel);
}

bool channel_join(struct node *node, struct node *const *awaited, unsigned count)
{
    struct channel *channel = count ? awaited[0]->channel : NULL;
    bool follows_tail = false;

    for (unsigned i = 0; channel && i < count; i++) {
        if (awaited[i]->channel != channel || awaited[i]->job ||
            awaited[i]->fence->stream != node->fence->stream)
            return false;
        follows_tail |= awaited[i] == channel->tail;
    }
    if (follows_tail)
        add_to_batch(channel, node);
    return follows_tail;
}

/* Opening and closing. */

static void close_channel(struct channel *channel)
{
    struct client *client = channel->set->client;

    client->driver->queue_destroy(client->file, channel->id);
    job_release(channel->last_job);
    list_remove(&channel->link);
    list_remove(&channel->set_link);
    /* An idle context keeps no spare memory either. */
    if (!--channel->set->channel_count) {
        heap_trim(&client->heap);
        peer_trim(client);
    }
    channel->set = NULL;
    pthread_cond_signal(&channel->wake);
}

/* A job's records come before its event, which would fail if the queue went in between. */
static bool close_if_idle(struct channel *channel)
{
    bool is_idle = !channel->load && (!channel->last_job || job_wait(channel->last_job, 0));

    if (is_idle)
        close_channel(channel);
    return is_idle;
}

static bool close_another(const struct card *card)
{
    struct list *idle = &scheduler.idle_channels;

    for (struct list *link = idle->next; link != idle; link = link->next)
        if (channel_at(link)->set->client->card == card && close_if_idle(channel_at(link)))
            return true;
    return false;
}

static void watch_once(struct channel *channel)
{
    bool is_pressed = channel->urgent_count || !list_is_empty(&scheduler.contended);
    struct job *job = oldest_job(channel);

    if (job && (is_pressed || !channel->was_used)) {
        bool is_last = node_in_batch(job->nodes.next) == job->last;
        sleep_on_job(job, is_last ? 0 : channel->urgent_count ? POLL_NS : NAP_NS);
        /* Let the next few jobs end unwatched. */
        channel->was_used = true;
    } else if (channel->was_used || channel->load) {
        channel->was_used = false;
        wait_until(&channel->wake, &scheduler.lock, monotonic_ns() + NAP_NS);
    } else {
        channel->is_dormant = true;
        if (!wait_until(&channel->wake, &scheduler.lock, monotonic_ns() + MAX_IDLE_NS) &&
            channel->set && channel->is_dormant)
            close_if_idle(channel);
    }
}

static void *watch(void *argument)
{
    struct channel *channel = argument;

    scheduler_lock();
    while (channel->set) {
        watch_once(channel);
        scheduler_update();
        scheduler_post_disposals();
    }
    pthread_mutex_unlock(&scheduler.lock);
    pthread_cond_destroy(&channel->wake);
    free(channel);
    return NULL;
}

static int create_queue(struct client *client, uint32_t *id)
{
    /* Many commands may be waiting for a full card, and they need not all ask. */
    static uint64_t full_until[MAX_CARDS];
    uint64_t *until = &full_until[client->card->number % MAX_CARDS];
    uint32_t flags = card_recovers_faults(client->card) ? DRM_HEDDLE_QUEUE_SYSTEM_SVM : 0;
    int error = -ENOSPC;

    if (monotonic_ns() >= *until) {
        do {
            error = client->driver->queue_create(client->file, flags, id);
        } while (error == -ENOSPC && close_another(client->card));
        *until = error == -ENOSPC ? monotonic_ns() + POLL_NS : 0;
    }
    return error;
}

/* Returns NULL, and a negative errno. */
static struct channel *open_channel(struct channel_set *set, int *error)
{
    struct channel *channel = calloc(1, sizeof(*channel));

    *error = channel ? create_queue(set->client, &channel->id) : -ENOMEM;
    if (*error) {
        free(channel);
        return NULL;
    }
    channel->set = set;
    list_init(&channel->batch);
    list_init(&channel->jobs);
    pthread_cond_init(&channel->wake, NULL);
    list_append(&set->channels, &channel->set_link);
    list_append(&scheduler.idle_channels, &channel->link);
    set->channel_count++;
    *error = -thread_start("heddle-watcher", watch, channel);
    if (!*error)
        return channel;
    close_channel(channel);
    free(channel);
    return NULL;
}

bool channel_set_create(struct client *client)
{
    struct channel_set *set = calloc(1, sizeof(*set));

    if (!set)
        return false;
    set->client = client;
    list_init(&set->channels);
    list_init(&set->spare_jobs);
    budget_init(&set->load, MAX_LOAD);
    budget_init(&set->scratch, CLIENT_SCRATCH_SIZE);
    client->channels = set;
    return true;
}

void streams_close(struct context *context)
{
    scheduler_lock();
    for (unsigned i = 0; i < context->client_count; i++) {
        struct channel_set *set = context->clients[i]->channels;

        if (!set)
            continue;
        while (!list_is_empty(&set->channels))
            close_channel(channel_in_set(set->channels.next));
        list_remove(&set->load.link);
        list_remove(&set->scratch.link);
        /* A thread may not have woken yet from its sleep on a job. */
        set->is_closing = true;
        while (set->jobs_in_use)
            pthread_cond_wait(&scheduler.changed, &scheduler.lock);
        jobs_free_spare(set);
        free(set);
    }
    scheduler_unlock();
}

/* Choosing. */

static struct channel *less_loaded(struct channel *best, struct channel *channel)
{
    return !best || channel->load < best->load ? channel : best;
}

static struct channel *choose_channel(const struct node *node, struct node *const *awaited,
                                      unsigned count, int *error)
{
    struct channel_set *set = node->command->client->channels;
    struct channel *own = NULL, *any = NULL, *fresh = NULL;
    unsigned own_count = 0;

    for (unsigned i = 0; i < count; i++)
        if (awaited[i]->channel && awaited[i]->channel->tail == awaited[i])
            return awaited[i]->channel;
    for (struct list *link = set->channels.next; link != &set->channels; link = link->next) {
        struct channel *channel = channel_in_set(link);
        const struct node *tail = channel->tail;
        if (!channel->load)
            return channel;
        any = less_loaded(any, channel);
        if (tail && tail->fence->stream == node->fence->stream &&
            tail->command->engine == node->command->engine) {
            own = less_loaded(own, channel);
            own_count++;
        }
    }
    if (own_count < MAX_CHANNELS_PER_ENGINE &&
        set->channel_count < set->client->card->info.max_queues)
        fresh = open_channel(set, error);
    return fresh ?: own ?: any;
}

bool channel_begin(struct node *node, struct node *const *awaited, unsigned count)
{
    int error = 0;
    struct channel *channel = choose_channel(node, awaited, count, &error);

    if (!channel && (error == -ENOSPC || (error == -ENOMEM && can_reclaim())))
        return false;
    if (!channel) {
        node->command->failure =
            error == -ENODEV ? "the card is gone" : "the driver has no queue for it";
        node_end(node);
        return true;
    }
    flush(channel);
    for (unsigned i = 0; i < count; i++)
        channel->waits.jobs[channel->waits.count++] = job_hold(awaited[i]->job);
    add_to_batch(channel, node);
    return true;
}
