// SPDX-License-Identifier: MIT
/* What the whole process shares. */
#include "libruntime/core/base/process.h"

#include "libruntime/core/base/observer.h"

#include <pthread.h>

unsigned process_generation = 1;
struct observer observer;

static void count_fork(void)
{
    process_generation++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}
