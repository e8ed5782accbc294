// SPDX-License-Identifier: MIT
#include "libruntime/support/process.h"

#include <pthread.h>

unsigned process_generation = 1;

static void count_fork(void)
{
    process_generation++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}
