// SPDX-License-Identifier: MIT
/*
 * The variants that wait to be translated, and the workers that serve them, hottest first.
 *
 * A worker is started when a variant would otherwise wait, up to one for each of the host's cores.
 * One that has been busy for long no longer counts, so large kernels hold up no others.
 * A program that tries a large kernel in many shapes must not get a worker for each, though.
 */
#include "qemu-device/jit/variant.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#define LONG_NS 100000000

void jit_count_translating(struct jit_variant *variant)
{
    uint64_t now = host_real_ns();

    if (variant->stage == JIT_TRANSLATING)
        variant->translating_ns += now - variant->counted_until_ns;
    variant->counted_until_ns = now;
}

static void connect_translator(struct jit_worker *worker)
{
    struct jit *jit = worker->jit;

    pthread_mutex_unlock(&jit->lock);
    int socket = jit_translator_start(jit->store), error = errno;
    pthread_mutex_lock(&jit->lock);
    if (socket < 0 && !jit->has_complained)
        fprintf(stderr, "heddle: cannot start " JIT_PROGRAM ", so kernels will be slow: %s\n",
                strerror(error));
    jit->has_complained |= socket < 0;
    worker->socket = socket;
}

/* A kernel that crashes the translator stays interpreted. */
static void translate(struct jit_worker *worker, struct jit_variant *variant)
{
    struct jit *jit = worker->jit;
    struct jit_request request = variant->request;
    const struct simt_text *text = variant->kernel->code.text;

    if (worker->socket < 0 && !jit->exiting)
        connect_translator(worker);
    if (worker->socket < 0 || jit->exiting) {
        jit_variant_answer(variant, NULL, HEDDLE_REASON_NO_TRANSLATOR);
        return;
    }

    pthread_mutex_unlock(&jit->lock);
    struct jit_translation *translation = jit_translate(worker->socket, &request, text);
    pthread_mutex_lock(&jit->lock);
    if (!translation) {
        jit_translator_stop(worker->socket);
        worker->socket = -1;
    }
    jit_variant_answer(variant, translation, HEDDLE_REASON_CRASH);
}

static double heat(const struct jit_variant *variant)
{
    return (double)(variant->interpreted_ns + 1) / (double)jit_cost_ns(variant);
}

static struct jit_variant *take_hottest(struct jit *jit)
{
    struct jit_variant *hottest = TAILQ_FIRST(&jit->queue);

    for (struct jit_variant *other = hottest; other; other = TAILQ_NEXT(other, queue_node))
        hottest = heat(other) > heat(hottest) ? other : hottest;
    TAILQ_REMOVE(&jit->queue, hottest, queue_node);
    jit->queue_length--;
    return hottest;
}

static void serve_queue(void *argument)
{
    struct jit_worker *worker = argument;
    struct jit *jit = worker->jit;

    pthread_mutex_lock(&jit->lock);
    while (!jit->exiting || jit->queue_length) {
        if (!jit->queue_length) {
            pthread_cond_wait(&jit->queued, &jit->lock);
            continue;
        }

        struct jit_variant *variant = take_hottest(jit);
        variant->stage = JIT_TRANSLATING;
        worker->serial = variant->serial;
        worker->busy_since_ns = variant->counted_until_ns = host_real_ns();
        translate(worker, variant);
        jit_count_translating(variant);
        worker->busy_since_ns = 0;
        variant->stage = JIT_IDLE;
        simt_kernel_put(variant->kernel);
        variant->users--;
        jit_trim(jit);
    }
    pthread_mutex_unlock(&jit->lock);
}

static bool is_long_busy(const struct jit_worker *worker, uint64_t now)
{
    return worker->busy_since_ns && now - worker->busy_since_ns >= LONG_NS;
}

static bool needs_worker(const struct jit *jit)
{
    uint64_t now = host_real_ns();
    unsigned idle = 0, quick = 0;
    cpu_set_t cores;

    for (unsigned i = 0; i < jit->worker_count; i++) {
        idle += !jit->workers[i].busy_since_ns;
        quick += !is_long_busy(&jit->workers[i], now);
    }
    if (idle >= jit->queue_length || jit->worker_count == JIT_MAX_WORKERS)
        return false;
    return sched_getaffinity(0, sizeof(cores), &cores) || quick < (unsigned)CPU_COUNT(&cores);
}

static bool is_long_in_translation(const struct jit *jit, uint64_t serial)
{
    uint64_t now = host_real_ns();

    for (const struct jit_worker *worker = jit->workers; worker < jit->workers + jit->worker_count;
         worker++) {
        if (is_long_busy(worker, now) && worker->serial == serial)
            return true;
    }
    return false;
}

static void start_worker(struct jit *jit)
{
    struct jit_worker *worker = &jit->workers[jit->worker_count];

    *worker = (struct jit_worker){.jit = jit, .socket = -1};
    jit->worker_count +=
        host_thread_start(&worker->thread, jit->host, "heddle-jit", serve_queue, worker);
}

void jit_queue_add(struct jit_variant *variant)
{
    struct jit *jit = variant->jit;

    if (!jit->worker_count)
        start_worker(jit);
    if (!jit->worker_count) {
        jit_variant_answer(variant, NULL, HEDDLE_REASON_NO_TRANSLATOR);
        return;
    }
    /* If this shape is still in use afterwards, it will ask again. */
    if (variant->stage == JIT_IDLE && !is_long_in_translation(jit, variant->serial)) {
        variant->stage = JIT_QUEUED;
        variant->users++;
        variant->kernel->references++;
        TAILQ_INSERT_TAIL(&jit->queue, variant, queue_node);
        jit->queue_length++;
        pthread_cond_signal(&jit->queued);
    }
    if (needs_worker(jit))
        start_worker(jit);
}

void jit_queue_finish(struct jit *jit)
{
    pthread_mutex_lock(&jit->lock);
    jit->exiting = true;
    for (unsigned i = 0; i < jit->worker_count; i++) {
        if (jit->workers[i].socket >= 0)
            shutdown(jit->workers[i].socket, SHUT_RDWR);
    }
    pthread_cond_broadcast(&jit->queued);
    pthread_mutex_unlock(&jit->lock);

    for (unsigned i = 0; i < jit->worker_count; i++) {
        host_thread_join(&jit->workers[i].thread);
        if (jit->workers[i].socket >= 0)
            jit_translator_stop(jit->workers[i].socket);
    }
}
