// SPDX-License-Identifier: MIT
#include "qemu-device/host/host.h"

#include <fenv.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static void *thread_main(void *argument)
{
    const struct host_thread *thread = argument;
    const struct heddle_model_host *host = thread->host;

    /* Kernels must not inherit the rounding or flushing that the embedding program chose. */
    fesetenv(FE_DFL_ENV);
    if (host->thread_start)
        host->thread_start(host->opaque);
    thread->run(thread->argument);
    if (host->thread_exit)
        host->thread_exit(host->opaque);
    return NULL;
}

bool host_thread_start(struct host_thread *thread, const struct heddle_model_host *host,
                       const char *name, void (*run)(void *argument), void *argument)
{
    sigset_t blocked, previous;

    /* Signals sent to the process are for its own threads; faults have to stay deliverable. */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);

    *thread = (struct host_thread){.host = host, .run = run, .argument = argument};
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    thread->started = pthread_create(&thread->id, NULL, thread_main, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (thread->started)
        pthread_setname_np(thread->id, name);
    return thread->started;
}

void host_thread_join(struct host_thread *thread)
{
    if (thread->started)
        pthread_join(thread->id, NULL);
    thread->started = false;
}

void host_complain(const struct heddle_model_host *host, const char *format, ...)
{
    char sentence[HEDDLE_MAX_COMPLAINT];
    va_list values;

    if (!host->complain)
        return;
    va_start(values, format);
    vsnprintf(sentence, sizeof(sentence), format, values);
    va_end(values);
    host->complain(host->opaque, sentence);
}

uint64_t host_real_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}
