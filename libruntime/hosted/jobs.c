// SPDX-License-Identifier: MIT
/* Queues, jobs and syncobjs: the work of drm_sched and dma_fence. */
#include "kmod/core/heddle_ring.h"
#include "libruntime/hosted/hosted.h"

#include <stdlib.h>

/* A job is its own fence. Its queue, its syncobj and the jobs that wait for it hold references. */
struct job {
    unsigned references;
    /* NULL once the job has ended. */
    struct queue *queue;
    struct job *next;
    bool failed;
    uint64_t commands;
    uint32_t size;
    uint64_t ring_number;
    uint32_t wait_count;
    struct job *waits[];
};

struct sync {
    struct job *job;
};

struct queue {
    struct driver_file *file;
    uint32_t index;
    struct heddle_ring_state ring;
    /* Its jobs in order: first those on the ring, then from first_held those that wait. */
    struct job *oldest, *newest, *first_held;
};

static void job_put(struct job *job)
{
    if (job && --job->references == 0)
        free(job);
}

static void end_oldest(struct queue *queue, bool failed)
{
    struct job *job = queue->oldest;

    queue->oldest = job->next;
    if (queue->first_held == job)
        queue->first_held = job->next;
    for (uint32_t i = 0; i < job->wait_count; i++)
        job_put(job->waits[i]);
    job->failed = failed;
    job->queue = NULL;
    job_put(job);
}

/* Starts or cancels the first held job if its turn has come, and says whether it did. */
static bool release_first_held(struct queue *queue)
{
    struct job *job = queue->first_held;
    struct heddle_hw *hw = &queue->file->card->hw;
    uint64_t depends = 0;

    for (uint32_t i = 0; i < job->wait_count; i++) {
        const struct job *wait = job->waits[i];

        if (wait->queue == queue) {
            depends |= heddle_ring_depends_bit(&queue->ring, wait->ring_number);
        } else if (wait->queue) {
            return false;
        } else if (wait->failed) {
            /* Jobs end in order, cancelled ones too. */
            if (queue->oldest != job)
                return false;
            end_oldest(queue, true);
            return true;
        }
    }
    job->ring_number = queue->ring.submitted;
    if (heddle_ring_push(&queue->ring, job->commands, job->size, depends) != 0)
        return false;
    queue->first_held = job->next;
    hw->ops->write(hw, HEDDLE_REG_DOORBELL(queue->index), 1);
    return true;
}

/* Says whether any job ended. */
static bool advance_queue(struct queue *queue)
{
    const struct job *oldest = queue->oldest;
    int error;

    while (queue->oldest && heddle_ring_reap(&queue->ring, &error) == 0)
        end_oldest(queue, error != 0);
    while (queue->first_held && release_first_held(queue))
        continue;
    return queue->oldest != oldest;
}

void jobs_advance(struct card *card)
{
    /* A job that ends may release or cancel jobs on any queue. */
    for (bool ended = true; ended;) {
        ended = false;
        for (unsigned i = 0; i < HEDDLE_MAX_QUEUES; i++)
            if (card->queues[i] && card->queues[i]->oldest)
                ended |= advance_queue(card->queues[i]);
        if (ended)
            pthread_cond_broadcast(&card->job_ended);
    }
}

/* A queue's id is its index on the card, plus one. */
static struct queue *find_queue(const struct driver_file *file, uint32_t id)
{
    struct queue *queue = id - 1 < HEDDLE_MAX_QUEUES ? file->card->queues[id - 1] : NULL;

    return queue && queue->file == file ? queue : NULL;
}

static int create_queue(struct driver_file *file, uint32_t priority, uint32_t *id)
{
    struct card *card = file->card;
    uint32_t index = 0;

    while (index < HEDDLE_MAX_QUEUES && card->queues[index])
        index++;
    if (index == HEDDLE_MAX_QUEUES)
        return -ENOSPC;

    struct queue *queue = malloc(sizeof(*queue));
    struct heddle_ring *page = aligned_alloc(HEDDLE_PAGE_SIZE, HEDDLE_PAGE_SIZE);
    int error = queue && page ? memory_start(file) : -ENOMEM;
    if (!error) {
        *queue = (struct queue){.file = file, .index = index};
        heddle_ring_init(&queue->ring, page);
        error = heddle_hw_queue_create(&card->hw, index, (uintptr_t)page,
                                       file->pt.root->vram_offset, priority);
    }
    if (error) {
        free(page);
        free(queue);
        return error;
    }
    card->queues[index] = queue;
    *id = index + 1;
    return 0;
}

int hosted_queue_create(struct driver_file *file, uint32_t priority, uint32_t *id)
{
    if (priority >= HEDDLE_PRIORITY_COUNT)
        return -EINVAL;
    pthread_mutex_lock(&file->card->lock);
    int error = create_queue(file, priority, id);
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

static void destroy_queue(struct driver_file *file, uint32_t id)
{
    struct queue *queue = find_queue(file, id);
    struct card *card = file->card;

    if (!queue)
        return;
    if (heddle_hw_queue_destroy(&card->hw, queue->index) != 0)
        heddle_hw_stop(&card->hw);
    while (queue->oldest)
        end_oldest(queue, true);
    card->queues[queue->index] = NULL;
    free(queue->ring.shared);
    free(queue);
    pthread_cond_broadcast(&card->job_ended);
    jobs_advance(card);
}

void hosted_queue_destroy(struct driver_file *file, uint32_t id)
{
    pthread_mutex_lock(&file->card->lock);
    destroy_queue(file, id);
    pthread_mutex_unlock(&file->card->lock);
}

static struct job *find_job(const struct driver_file *file, uint32_t handle)
{
    const struct sync *sync = handles_find(&file->syncs, handle);

    return sync ? sync->job : NULL;
}

static int submit(struct driver_file *file, const struct driver_job *request)
{
    struct queue *queue = find_queue(file, request->queue);
    struct sync *signal = handles_find(&file->syncs, request->signal);

    if (!queue || !signal)
        return -ENOENT;
    for (uint32_t i = 0; i < request->wait_count; i++)
        if (!find_job(file, request->waits[i]))
            return -EINVAL;

    struct job *job = malloc(sizeof(*job) + request->wait_count * sizeof(struct job *));
    if (!job)
        return -ENOMEM;
    *job = (struct job){
        .references = 2,
        .queue = queue,
        .commands = request->commands,
        .size = request->size,
        .wait_count = request->wait_count,
    };
    for (uint32_t i = 0; i < request->wait_count; i++) {
        job->waits[i] = find_job(file, request->waits[i]);
        job->waits[i]->references++;
    }
    job_put(signal->job);
    signal->job = job;

    *(queue->oldest ? &queue->newest->next : &queue->oldest) = job;
    queue->newest = job;
    if (!queue->first_held)
        queue->first_held = job;
    jobs_advance(file->card);
    return 0;
}

int hosted_submit(struct driver_file *file, const struct driver_job *request)
{
    if (!request->size || request->size > HEDDLE_MAX_JOB_SIZE ||
        (request->size | request->commands) % 8 || request->wait_count > DRM_HEDDLE_MAX_SYNCS)
        return -EINVAL;
    pthread_mutex_lock(&file->card->lock);
    int error = submit(file, request);
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

int hosted_sync_create(struct driver_file *file, uint32_t *handle)
{
    struct sync *sync = calloc(1, sizeof(*sync));

    if (!sync)
        return -ENOMEM;
    pthread_mutex_lock(&file->card->lock);
    int error = handles_add(&file->syncs, sync, handle);
    pthread_mutex_unlock(&file->card->lock);
    if (error)
        free(sync);
    return error;
}

static void sync_free(void *object)
{
    struct sync *sync = object;

    if (sync)
        job_put(sync->job);
    free(sync);
}

void hosted_sync_destroy(struct driver_file *file, uint32_t handle)
{
    pthread_mutex_lock(&file->card->lock);
    sync_free(handles_remove(&file->syncs, handle));
    pthread_mutex_unlock(&file->card->lock);
}

static int wait_for(struct card *card, struct job *job, int64_t deadline_ns)
{
    const struct timespec deadline = {deadline_ns / 1000000000, deadline_ns % 1000000000};

    job->references++;
    while (job->queue &&
           pthread_cond_clockwait(&card->job_ended, &card->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    int error = job->queue ? -ETIME : 0;
    job_put(job);
    return error;
}

int hosted_sync_wait(struct driver_file *file, uint32_t handle, int64_t deadline_ns)
{
    pthread_mutex_lock(&file->card->lock);
    struct job *job = find_job(file, handle);
    int error = job ? wait_for(file->card, job, deadline_ns) : -EINVAL;
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

void jobs_close(struct driver_file *file)
{
    for (uint32_t id = 1; id <= HEDDLE_MAX_QUEUES; id++)
        destroy_queue(file, id);
    handles_destroy(&file->syncs, sync_free);
}
