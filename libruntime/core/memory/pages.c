// SPDX-License-Identifier: MIT
#include "libruntime/core/memory/pages.h"

#include "libruntime/core/base/numbers.h"
#include "uapi/heddle_mmu.h"

#include <pthread.h>
#include <sys/mman.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct intervals reservations;

/* What a child inherits is ordinary memory to it. */
static void forget_parent(void)
{
    pthread_mutex_init(&lock, NULL);
    reservations = (struct intervals){0};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

char *shared_pages_take(struct interval *reserved, size_t size)
{
    /* Lined up with its large pages, the card can use them. */
    uint64_t alignment = size < HEDDLE_LARGE_PAGE_SIZE ? HEDDLE_PAGE_SIZE : HEDDLE_LARGE_PAGE_SIZE;
    size_t total = alignment + align_up(size, HEDDLE_PAGE_SIZE) + HEDDLE_PAGE_SIZE;

    char *start = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    char *pages = start + alignment - (uintptr_t)start % alignment;
    *reserved = (struct interval){(uintptr_t)start, (uintptr_t)start + total};

    pthread_mutex_lock(&lock);
    bool is_ready =
        !mprotect(pages, size, PROT_READ | PROT_WRITE) && intervals_add(&reservations, reserved);
    pthread_mutex_unlock(&lock);
    if (!is_ready)
        munmap(start, total);
    return is_ready ? pages : NULL;
}

void shared_pages_free(struct interval *reserved)
{
    pthread_mutex_lock(&lock);
    intervals_remove(&reservations, reserved);
    pthread_mutex_unlock(&lock);
    munmap((void *)reserved->start, reserved->end - reserved->start);
}

bool shared_pages_overlap(struct interval range)
{
    pthread_mutex_lock(&lock);
    bool overlaps = intervals_find(&reservations, range.start, range.end - range.start);
    pthread_mutex_unlock(&lock);
    return overlaps;
}
