// SPDX-License-Identifier: MIT
/* What the whole process shares. */
#include "libruntime/core/base/process.h"

#include "libruntime/core/base/observer.h"
#include "uapi/heddle_mmu.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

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

/* The kernel compares the word, or atomically adds zero to it, or says that it cannot. */
bool process_can_access(const void *byte, bool writes)
{
    uintptr_t word = (uintptr_t)byte & ~3UL;
    uint32_t unused = 0;

    if (!writes)
        return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unused, 0) >= 0 ||
               errno == EAGAIN;
    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

size_t process_accessible_size(const void *start, size_t size, bool writes)
{
    size_t lead = (uintptr_t)start % HEDDLE_PAGE_SIZE, done = 0;

    /* This is quick, but it also refuses the mappings of drivers. */
    if (!madvise((char *)start - lead, saturating_add(lead, size),
                 writes ? MADV_POPULATE_WRITE : MADV_POPULATE_READ))
        return size;
    for (; done < size && process_can_access((const char *)start + done, writes); lead = 0)
        done += HEDDLE_PAGE_SIZE - lead;
    return smaller(done, size);
}
