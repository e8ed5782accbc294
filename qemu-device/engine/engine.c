// SPDX-License-Identifier: MIT
#include "qemu-device/engine/engine.h"

#include <stdlib.h>

struct worker {
    struct engine *engine;
    struct host_thread thread;
    /* What it is running, under the engine's lock. */
    struct slot *slot;
    struct port port;
};

struct engine {
    struct engine_config config;

    pthread_mutex_t lock;
    pthread_cond_t work_arrived;
    TAILQ_HEAD(, slot) slots;
    /* Nanoseconds that each slot has run, divided by its share; and where the turns have got to. */
    uint64_t usage[HEDDLE_MAX_QUEUES];
    uint64_t current_usage;
    unsigned sleeping;
    /* Workers that are calling the listener, and will look for work next without being woken. */
    unsigned reporting;
    bool exiting;

    struct worker workers[];
};

static const char *const thread_names[HEDDLE_ENGINE_COUNT] = {
    [HEDDLE_ENGINE_COMPUTE] = "heddle-compute",
    [HEDDLE_ENGINE_COPY_IN] = "heddle-copy-in",
    [HEDDLE_ENGINE_COPY_OUT] = "heddle-copy-out",
};

static bool has_work(const struct engine *engine, const struct slot *slot)
{
    const struct engine_config *config = &engine->config;

    if (slot->record.status != HEDDLE_STATUS_PENDING || slot_is_parked(slot))
        return false;
    return config->ops->has_work ? config->ops->has_work(config->unit, slot) : slot->threads == 0;
}

static struct slot *next_slot(const struct engine *engine)
{
    struct slot *best = NULL;

    for (struct slot *slot = TAILQ_FIRST(&engine->slots); slot; slot = TAILQ_NEXT(slot, node)) {
        if ((!best || engine->usage[slot->index] < engine->usage[best->index]) &&
            has_work(engine, slot))
            best = slot;
    }
    return best;
}

/* Wakes one worker if one is needed. It wakes the next, so no more start than have work. */
static void unlock_and_wake(struct engine *engine)
{
    bool wake = engine->sleeping && !engine->reporting && next_slot(engine);

    pthread_mutex_unlock(&engine->lock);
    if (wake)
        pthread_cond_signal(&engine->work_arrived);
}

static void call_threads_off(struct engine *engine, const struct slot *slot)
{
    for (unsigned i = 0; slot->threads && i < engine->config.threads; i++) {
        if (engine->workers[i].slot == slot)
            engine->workers[i].port.visit.yield = true;
    }
}

/* The first fault stands. Other threads that faulted will meet theirs again after the replay. */
static void park_at_fault(struct engine *engine, struct slot *slot, struct outcome outcome)
{
    if (slot->unresolved.is_replayable)
        return;

    host_trace(engine->config.mmu->link->host, HEDDLE_TRACE_PAGE_FAULT, slot->index, outcome.status,
               outcome.fault.address);
    slot->unresolved = outcome;
    call_threads_off(engine, slot);
}

/* The first outcome stands. */
static void decide(struct engine *engine, struct slot *slot, struct outcome outcome)
{
    if (slot->record.status != HEDDLE_STATUS_PENDING || outcome.status == HEDDLE_STATUS_PENDING)
        return;

    slot->record.status = outcome.status;
    if (outcome.status != HEDDLE_STATUS_OK)
        slot->record.fault = outcome.fault;
    call_threads_off(engine, slot);
}

/* True if the command is over; the caller then has to report it. */
static bool retire(struct engine *engine, struct slot *slot)
{
    if (slot->record.status == HEDDLE_STATUS_PENDING || slot->threads)
        return false;

    TAILQ_REMOVE(&engine->slots, slot, node);
    slot->queued = false;
    if (engine->config.ops->release)
        engine->config.ops->release(engine->config.unit, slot);
    return true;
}

/* Time spent idle or waiting earns a slot the next turn, but no more than that. */
static void begin_turn(struct engine *engine, struct slot *slot)
{
    uint64_t *usage = &engine->usage[slot->index];

    if (*usage < engine->current_usage)
        *usage = engine->current_usage;
    engine->current_usage = *usage;
    if (!slot->begun)
        slot->record.start_ns = host_clock_ns(engine->config.mmu->link->host);
    slot->begun = true;
}

/* A slice has ended. A command that another thread is running must show its own signs of life. */
static void beat(struct engine *engine, const struct slot *ran)
{
    for (struct slot *slot = TAILQ_FIRST(&engine->slots); slot; slot = TAILQ_NEXT(slot, node)) {
        if (slot == ran || (!slot->threads && !slot_is_parked(slot)))
            slot->heartbeat++;
    }
}

/* Called and returns with the lock held. */
static void run_slice(struct worker *worker, struct slot *slot)
{
    struct engine *engine = worker->engine;
    const struct engine_ops *ops = engine->config.ops;
    void *unit = engine->config.unit;
    void *work = ops->claim ? ops->claim(unit, slot) : NULL;

    begin_turn(engine, slot);
    slot->threads++;
    worker->slot = slot;
    worker->port.visit.yield = false;
    unlock_and_wake(engine);

    uint64_t began = host_real_ns();
    struct outcome outcome = ops->run(unit, slot, work, &worker->port);
    uint64_t elapsed = host_real_ns() - began;

    pthread_mutex_lock(&engine->lock);
    worker->slot = NULL;
    slot->threads--;
    beat(engine, slot);
    engine->usage[slot->index] += 1 + elapsed / slot->share;
    slot->busy_ns[engine->config.kind] += elapsed / engine->config.threads;
    if (outcome.is_replayable) {
        park_at_fault(engine, slot, outcome);
        outcome.status = HEDDLE_STATUS_PENDING;
    }
    if (ops->settle)
        outcome.status = ops->settle(unit, slot, work, outcome.status);
    decide(engine, slot, outcome);
}

/* After a slice, tells the listener if the command has ended or come to rest. Holds the lock. */
static void report_rest(struct engine *engine, struct slot *slot)
{
    const struct engine_listener *listener = &engine->config.listener;
    unsigned index = slot->index;
    bool over = retire(engine, slot);

    if (!over && (slot->threads || !slot_is_parked(slot)))
        return;

    engine->reporting++;
    pthread_mutex_unlock(&engine->lock);
    if (over)
        listener->finished(listener->opaque, slot);
    else
        listener->parked(listener->opaque, index);
    pthread_mutex_lock(&engine->lock);
    engine->reporting--;
}

static void worker_main(void *argument)
{
    struct worker *worker = argument;
    struct engine *engine = worker->engine;

    pthread_mutex_lock(&engine->lock);
    while (!engine->exiting) {
        struct slot *slot = next_slot(engine);

        if (!slot) {
            engine->sleeping++;
            pthread_cond_wait(&engine->work_arrived, &engine->lock);
            engine->sleeping--;
            continue;
        }
        run_slice(worker, slot);
        report_rest(engine, slot);
    }
    pthread_mutex_unlock(&engine->lock);
}

void engine_start(struct engine *engine, struct slot *slot)
{
    pthread_mutex_lock(&engine->lock);
    slot->queued = true;
    slot->begun = false;
    slot->suspended = false;
    slot->unresolved = (struct outcome){0};
    TAILQ_INSERT_TAIL(&engine->slots, slot, node);
    unlock_and_wake(engine);
}

static void end_and_unlock(struct engine *engine, struct slot *slot, struct outcome outcome)
{
    bool over = false;

    if (slot->queued) {
        decide(engine, slot, outcome);
        over = retire(engine, slot);
    }
    /* What it released may be what another command was waiting for. */
    unlock_and_wake(engine);
    if (over)
        engine->config.listener.finished(engine->config.listener.opaque, slot);
}

void engine_abort(struct engine *engine, struct slot *slot)
{
    pthread_mutex_lock(&engine->lock);
    end_and_unlock(engine, slot, (struct outcome){.status = HEDDLE_STATUS_ABORTED});
}

void engine_suspend(struct engine *engine, struct slot *slot, bool suspended)
{
    pthread_mutex_lock(&engine->lock);
    slot->suspended = suspended;
    if (suspended)
        call_threads_off(engine, slot);
    unlock_and_wake(engine);
}

void engine_resolve(struct engine *engine, struct slot *slot, bool replay)
{
    const struct engine_config *config = &engine->config;

    pthread_mutex_lock(&engine->lock);
    struct outcome fault = slot->unresolved;
    slot->unresolved = (struct outcome){0};
    if (fault.is_replayable && !replay &&
        !(slot->queued && config->ops->refuse &&
          config->ops->refuse(config->unit, slot, &fault.fault)))
        end_and_unlock(engine, slot, fault);
    else
        unlock_and_wake(engine);
}

struct slot_state engine_slot_state(struct engine *engine, const struct slot *slot)
{
    struct slot_state state = {0};

    pthread_mutex_lock(&engine->lock);
    state.is_active = slot->threads;
    if (slot->queued && !slot->threads)
        state.unresolved = slot->unresolved;
    pthread_mutex_unlock(&engine->lock);
    return state;
}

struct engine *engine_create(const struct engine_config *config)
{
    struct engine *engine = calloc(1, sizeof(*engine) + config->threads * sizeof(struct worker));

    if (!engine)
        return NULL;
    engine->config = *config;
    pthread_mutex_init(&engine->lock, NULL);
    pthread_cond_init(&engine->work_arrived, NULL);
    TAILQ_INIT(&engine->slots);

    for (unsigned i = 0; i < config->threads; i++) {
        struct worker *worker = &engine->workers[i];

        worker->engine = engine;
        port_init(&worker->port, config->mmu);
        if (!host_thread_start(&worker->thread, config->mmu->link->host, thread_names[config->kind],
                               worker_main, worker)) {
            engine_destroy(engine);
            return NULL;
        }
    }
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;

    pthread_mutex_lock(&engine->lock);
    engine->exiting = true;
    pthread_cond_broadcast(&engine->work_arrived);
    pthread_mutex_unlock(&engine->lock);

    for (unsigned i = 0; i < engine->config.threads; i++) {
        host_thread_join(&engine->workers[i].thread);
        port_finish(&engine->workers[i].port);
    }
    pthread_cond_destroy(&engine->work_arrived);
    pthread_mutex_destroy(&engine->lock);
    free(engine);
}
