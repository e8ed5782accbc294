// SPDX-License-Identifier: MIT
/* Long-running queues, their jobs and their events. */
#include "libruntime/hosted/hosted.h"

#include <stdlib.h>

/* Its queue, its event and the jobs that wait for it hold references. */
struct job {
    unsigned references;
    /* NULL once the job has ended. */
    struct queue *queue;
    struct job *next;
    bool failed;
    uint64_t commands;
    uint32_t size;
    uint64_t number;
    uint64_t ring_number;
    /* They follow the waits. */
    struct drm_heddle_use *uses;
    uint32_t use_count;
    uint32_t wait_count;
    struct job *waits[];
};

static struct job_id id_of(const struct job *job)
{
    return (struct job_id){job->queue->index, job->number};
}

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
    /* Moving buffers any sooner would take VRAM from the jobs that come first. */
    if (queue->oldest != job && residency_needs_moves(queue->file, job->uses, job->use_count))
        return false;
    if (heddle_ring_pending(&queue->ring) == HEDDLE_RING_SLOTS)
        return false;
    residency_use(queue->file, job->uses, job->use_count, id_of(job));
    job->ring_number = queue->ring.submitted;
    heddle_ring_push(&queue->ring, job->commands, job->size, depends);
    queue->first_held = job->next;
    hw->ops->write(hw, HEDDLE_REG_DOORBELL(queue->index), 1);
    return true;
}

/* Says whether any job ended. */
static bool advance_queue(struct queue *queue)
{
    const struct job *oldest = queue->oldest;
    struct heddle_ring_fault fault;
    int error;

    /* Taken first, a fault belongs to the job that is the oldest after reaping. */
    bool has_faulted = heddle_ring_take_fault(&queue->ring, &fault);
    while (queue->oldest && heddle_ring_reap(&queue->ring, &error) == 0)
        end_oldest(queue, error != 0);
    if (has_faulted && queue->oldest)
        heddle_hw_fault_resolve(&queue->file->card->hw, queue->index, fault.number,
                                fault_repair(queue, &fault, id_of(queue->oldest)));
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

bool job_has_ended(const struct card *card, struct job_id id)
{
    const struct queue *queue = card->queues[id.queue_index];

    return !queue || !queue->oldest || queue->oldest->number > id.number;
}

/* Preempting. */

static bool is_running_for(const struct queue *queue, const struct driver_file *file)
{
    return queue && queue->file == file && heddle_ring_pending(&queue->ring);
}

bool jobs_are_running(const struct driver_file *file)
{
    for (unsigned i = 0; i < HEDDLE_MAX_QUEUES; i++)
        if (is_running_for(file->card->queues[i], file))
            return true;
    return false;
}

/* An idle queue stays so for as long as the lock is held. */
int jobs_suspend(struct driver_file *file)
{
    struct card *card = file->card;

    for (unsigned i = 0; i < HEDDLE_MAX_QUEUES; i++) {
        struct queue *queue = card->queues[i];

        if (!is_running_for(queue, file) || queue->is_suspended)
            continue;
        if (!driver_recovers_faults(&card->info) || heddle_hw_queue_suspend(&card->hw, i) != 0)
            return -EBUSY;
        queue->is_suspended = true;
    }
    return 0;
}

void jobs_resume(struct card *card)
{
    for (unsigned i = 0; i < HEDDLE_MAX_QUEUES; i++) {
        if (card->queues[i] && card->queues[i]->is_suspended) {
            heddle_hw_queue_resume(&card->hw, i);
            card->queues[i]->is_suspended = false;
        }
    }
}

/* Queues. */

/* A queue's id is its index on the card, plus one. */
static struct queue *find_queue(const struct driver_file *file, uint32_t id)
{
    struct queue *queue = id - 1 < HEDDLE_MAX_QUEUES ? file->card->queues[id - 1] : NULL;

    return queue && queue->file == file ? queue : NULL;
}

static int start_queue(const struct queue *queue)
{
    struct card *card = queue->file->card;
    int error =
        heddle_hw_queue_create(&card->hw, queue->index, (uintptr_t)queue->ring.shared,
                               queue->file->pt.root->vram_offset, DRM_HEDDLE_PRIORITY_NORMAL);

    if (error || !driver_recovers_faults(&card->info))
        return error;
    error = heddle_hw_faults_enable(&card->hw, queue->index);
    if (error)
        heddle_hw_queue_destroy(&card->hw, queue->index);
    return error;
}

static int create_queue(struct driver_file *file, uint32_t flags, uint32_t *id)
{
    struct card *card = file->card;
    uint32_t index = 0;

    while (index < HEDDLE_MAX_QUEUES && card->queues[index])
        index++;
    if (index == HEDDLE_MAX_QUEUES)
        return -ENOSPC;

    struct queue *queue = malloc(sizeof(*queue));
    struct heddle_ring *page = aligned_alloc(HEDDLE_PAGE_SIZE, HEDDLE_PAGE_SIZE);
    int error = queue && page ? space_start(file) : -ENOMEM;
    if (!error) {
        *queue = (struct queue){.file = file, .index = index, .mirrors_process = flags};
        heddle_ring_init(&queue->ring, page);
        error = start_queue(queue);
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

int hosted_queue_create(struct driver_file *file, uint32_t flags, uint32_t *id)
{
    if (flags & ~DRM_HEDDLE_QUEUE_SYSTEM_SVM)
        return -EINVAL;
    if (flags && !driver_recovers_faults(&file->card->info))
        return -EOPNOTSUPP;
    pthread_mutex_lock(&file->card->lock);
    int error = create_queue(file, flags, id);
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

/* Events. */

static struct job *find_job(const struct driver_file *file, uint32_t event)
{
    return event < file->event_capacity ? file->events[event] : NULL;
}

static bool make_room_for_event(struct driver_file *file, uint32_t event)
{
    if (event < file->event_capacity)
        return true;
    uint32_t capacity = 2 * event;
    struct job **events =
        (struct job **)reallocarray((void *)file->events, capacity, sizeof(*events));
    if (!events)
        return false;
    while (file->event_capacity < capacity)
        events[file->event_capacity++] = NULL;
    file->events = events;
    return true;
}

static int exec(struct driver_file *file, const struct driver_job *request)
{
    struct queue *queue = find_queue(file, request->queue);
    size_t size = sizeof(struct job) + request->wait_count * sizeof(struct job *) +
                  request->use_count * sizeof(struct drm_heddle_use);

    if (!queue)
        return -ENOENT;
    for (uint32_t i = 0; i < request->wait_count; i++)
        if (!find_job(file, request->waits[i]))
            return -ENOENT;

    struct job *job = make_room_for_event(file, request->event) ? malloc(size) : NULL;
    if (!job)
        return -ENOMEM;
    *job = (struct job){
        .references = 2,
        .queue = queue,
        .commands = request->commands,
        .size = request->size,
        .number = ++file->card->last_job,
        .uses = (struct drm_heddle_use *)(job->waits + request->wait_count),
        .use_count = request->use_count,
        .wait_count = request->wait_count,
    };
    for (uint32_t i = 0; i < request->use_count; i++)
        job->uses[i] = request->uses[i];
    for (uint32_t i = 0; i < request->wait_count; i++) {
        job->waits[i] = find_job(file, request->waits[i]);
        job->waits[i]->references++;
    }
    job_put(file->events[request->event]);
    file->events[request->event] = job;

    mirror_refresh(file);
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = job;
    queue->newest = job;
    if (!queue->first_held)
        queue->first_held = job;
    jobs_advance(file->card);
    return 0;
}

int hosted_exec(struct driver_file *file, const struct driver_job *request)
{
    if (!request->size || request->size > HEDDLE_MAX_JOB_SIZE ||
        (request->size | request->commands) % 8 || request->wait_count > DRM_HEDDLE_MAX_SYNCS ||
        request->use_count > DRM_HEDDLE_MAX_USES || !request->event ||
        request->event > DRM_HEDDLE_MAX_EVENT)
        return -EINVAL;
    pthread_mutex_lock(&file->card->lock);
    int error = exec(file, request);
    pthread_mutex_unlock(&file->card->lock);
    return error;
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

int hosted_event_wait(struct driver_file *file, uint32_t event, int64_t deadline_ns)
{
    pthread_mutex_lock(&file->card->lock);
    struct job *job = find_job(file, event);
    int error = job ? wait_for(file->card, job, deadline_ns) : -ENOENT;
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

void jobs_close(struct driver_file *file)
{
    for (uint32_t id = 1; id <= HEDDLE_MAX_QUEUES; id++)
        destroy_queue(file, id);
    for (uint32_t event = 0; event < file->event_capacity; event++)
        job_put(file->events[event]);
    free((void *)file->events);
}
