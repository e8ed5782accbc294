// SPDX-License-Identifier: MIT
#include "libruntime/core/base/worker.h"

#include "libruntime/core/base/numbers.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

/* A host call may keep its thread for long, so others must be able to pass it. */
#define MAX_HOST_STEP_THREADS 16

struct pool {
    const char *name;
    unsigned max_threads;
    pthread_cond_t posted;
    struct list tasks;
    unsigned task_count;
    unsigned thread_count;
    unsigned idle_count;
};

static pthread_mutex_t lock;
static struct pool pools[LANE_COUNT];
static _Thread_local bool is_worker;
/* The signals that the application had blocked when it loaded the runtime. */
static sigset_t application_mask;

static void reset_pools(void)
{
    pools[LANE_HOST_STEPS] =
        (struct pool){.name = "heddle-step", .max_threads = MAX_HOST_STEP_THREADS};
    pools[LANE_CALLBACKS] = (struct pool){.name = "heddle-callback", .max_threads = 1};
    pools[LANE_DISPOSAL] = (struct pool){.name = "heddle-disposal", .max_threads = 1};
    pthread_mutex_init(&lock, NULL);
    for (unsigned lane = 0; lane < LANE_COUNT; lane++) {
        pthread_cond_init(&pools[lane].posted, NULL);
        list_init(&pools[lane].tasks);
    }
}

/* A child has none of its parent's threads, and is no worker even if a callback forked it. */
static void start_afresh(void)
{
    reset_pools();
    if (is_worker)
        pthread_sigmask(SIG_SETMASK, &application_mask, NULL);
    is_worker = false;
}

__attribute__((constructor)) static void init_pools(void)
{
    reset_pools();
    pthread_sigmask(SIG_SETMASK, NULL, &application_mask);
    pthread_atfork(NULL, NULL, start_afresh);
}

static void *work(void *argument)
{
    struct pool *pool = argument;

    is_worker = true;
    pthread_mutex_lock(&lock);
    for (;;) {
        struct list *link = list_pop(&pool->tasks);
        if (!link) {
            pthread_cond_wait(&pool->posted, &lock);
            continue;
        }
        pool->task_count--;
        pool->idle_count--;
        pthread_mutex_unlock(&lock);

        struct task *task = CONTAINER_OF(link, struct task, link);
        task->run(task);

        pthread_mutex_lock(&lock);
        pool->idle_count++;
    }
    return NULL;
}

static void add_thread(struct pool *pool)
{
    int error = thread_start(pool->name, work, pool);
    if (!error) {
        pool->thread_count++;
        pool->idle_count++;
    } else if (!pool->thread_count) {
        /* The tasks stay queued, and the next one to be posted tries again. */
        fprintf(stderr, "heddle: cannot start a thread: %s\n", strerror(error));
    }
}

void worker_post(enum lane lane, struct task *task)
{
    struct pool *pool = &pools[lane];

    pthread_mutex_lock(&lock);
    list_append(&pool->tasks, &task->link);
    pool->task_count++;
    if (pool->task_count > pool->idle_count && pool->thread_count < pool->max_threads)
        add_thread(pool);
    pthread_cond_signal(&pool->posted);
    pthread_mutex_unlock(&lock);
}

bool worker_is_calling(void)
{
    return is_worker;
}

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline_ns)
{
    struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline) == 0;
}

void tasks_run(struct list *tasks)
{
    for (struct list *link; (link = list_pop(tasks));) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        task->run(task);
    }
}

int thread_start(const char *name, void *(*run)(void *), void *argument)
{
    /* Faults stay deliverable: a virtual machine's callbacks rely on them. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked, previous;
    pthread_t thread;

    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!error) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    return error;
}
