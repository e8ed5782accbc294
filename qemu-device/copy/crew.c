// SPDX-License-Identifier: MIT
#include "qemu-device/copy/crew.h"

#include <string.h>

#define GRAIN_SIZE (128U << 10)
#define LINE_SIZE  64

typedef uint8_t line __attribute__((vector_size(LINE_SIZE)));

/* Whole lines are written without being read first, and stay out of the caches. */
__attribute__((target_clones("avx2", "default"))) static void stream(struct grain grain)
{
    size_t done = min_u64(-(uintptr_t)grain.to % LINE_SIZE, grain.size);

    memmove(grain.to, grain.from, done);
    for (; grain.size - done >= LINE_SIZE; done += LINE_SIZE) {
        line bytes;

        memcpy(&bytes, grain.from + done, LINE_SIZE);
        __builtin_nontemporal_store(bytes, (line *)(grain.to + done));
    }
    memmove(grain.to + done, grain.from + done, grain.size - done);
    __builtin_ia32_sfence();
}

/* Called and returns with the lock held. */
static void take_grains(struct crew *crew)
{
    while (crew->taken < crew->offered) {
        struct grain grain = crew->grains[crew->taken++];

        crew->moving++;
        pthread_mutex_unlock(&crew->lock);
        stream(grain);
        pthread_mutex_lock(&crew->lock);
        crew->moving--;
    }
}

static void help(void *argument)
{
    struct crew *crew = argument;

    pthread_mutex_lock(&crew->lock);
    while (!crew->exiting) {
        take_grains(crew);
        pthread_cond_signal(&crew->changed);
        if (!crew->exiting)
            pthread_cond_wait(&crew->changed, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
}

void crew_flush(struct crew *crew, const struct heddle_model_host *host)
{
    if (!crew->added)
        return;
    /* Without it, this thread moves everything. */
    if (!crew->helper.started)
        host_thread_start(&crew->helper, host, "heddle-copy-aid", help, crew);

    pthread_mutex_lock(&crew->lock);
    crew->offered = crew->added;
    pthread_cond_signal(&crew->changed);
    take_grains(crew);
    while (crew->moving)
        pthread_cond_wait(&crew->changed, &crew->lock);
    crew->added = crew->offered = crew->taken = 0;
    pthread_mutex_unlock(&crew->lock);
}

void crew_add(struct crew *crew, const struct heddle_model_host *host, uint8_t *to,
              const uint8_t *from, size_t size)
{
    for (size_t done = 0; done < size; done += GRAIN_SIZE) {
        if (crew->added == CREW_GRAINS)
            crew_flush(crew, host);
        crew->grains[crew->added++] =
            (struct grain){to + done, from + done, min_u64(size - done, GRAIN_SIZE)};
    }
}

void crew_init(struct crew *crew)
{
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->changed, NULL);
}

void crew_finish(struct crew *crew)
{
    if (!crew->helper.started)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->exiting = true;
    pthread_cond_signal(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    host_thread_join(&crew->helper);
}
