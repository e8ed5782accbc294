// SPDX-License-Identifier: MIT
#include "qemu-device/scrubber/scrubber.h"

#include "uapi/heddle_mmu.h"
#include "uapi/heddle_regs.h"

static void scrubber_main(void *argument)
{
    struct scrubber *scrubber = argument;

    pthread_mutex_lock(&scrubber->lock);
    while (!scrubber->exiting) {
        if (scrubber->state != HEDDLE_SCRUB_BUSY) {
            pthread_cond_wait(&scrubber->changed, &scrubber->lock);
            continue;
        }
        pthread_mutex_unlock(&scrubber->lock);
        scrubber->host->discard_vram(scrubber->host->opaque, scrubber->busy_offset,
                                     scrubber->busy_size);
        pthread_mutex_lock(&scrubber->lock);
        scrubber->state = HEDDLE_SCRUB_DONE;
        pthread_cond_broadcast(&scrubber->changed);
    }
    pthread_mutex_unlock(&scrubber->lock);
}

static bool range_is_valid(const struct scrubber *scrubber, uint64_t offset, uint64_t size)
{
    return (offset | size) % HEDDLE_PAGE_SIZE == 0 && size && size <= HEDDLE_SCRUB_MAX_SIZE &&
           offset < scrubber->vram_size && size <= scrubber->vram_size - offset;
}

bool scrubber_start(struct scrubber *scrubber, uint64_t size)
{
    uint64_t offset = scrubber->offset;
    bool valid = range_is_valid(scrubber, offset, size);

    pthread_mutex_lock(&scrubber->lock);
    bool idle = scrubber->state != HEDDLE_SCRUB_BUSY;
    if (idle) {
        scrubber->size = size;
        scrubber->busy_offset = offset;
        scrubber->busy_size = size;
        scrubber->state = valid ? HEDDLE_SCRUB_BUSY : HEDDLE_SCRUB_REFUSED;
    }
    pthread_mutex_unlock(&scrubber->lock);

    if (valid)
        pthread_cond_broadcast(&scrubber->changed);
    else
        host_trace(scrubber->host, HEDDLE_TRACE_BAD_SCRUB, offset, size, scrubber->vram_size);
    return idle;
}

bool scrubber_reset(struct scrubber *scrubber)
{
    pthread_mutex_lock(&scrubber->lock);
    bool idle = scrubber->state != HEDDLE_SCRUB_BUSY;
    scrubber->offset = 0;
    scrubber->size = 0;
    if (idle)
        scrubber->state = HEDDLE_SCRUB_DONE;
    pthread_mutex_unlock(&scrubber->lock);
    return idle;
}

void scrubber_wait(struct scrubber *scrubber)
{
    pthread_mutex_lock(&scrubber->lock);
    while (scrubber->state == HEDDLE_SCRUB_BUSY)
        pthread_cond_wait(&scrubber->changed, &scrubber->lock);
    pthread_mutex_unlock(&scrubber->lock);
}

bool scrubber_init(struct scrubber *scrubber, const struct heddle_model_host *host,
                   uint64_t vram_size)
{
    *scrubber = (struct scrubber){
        .host = host,
        .vram_size = vram_size,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    return host_thread_start(&scrubber->thread, host, "heddle-scrub", scrubber_main, scrubber);
}

void scrubber_finish(struct scrubber *scrubber)
{
    pthread_mutex_lock(&scrubber->lock);
    scrubber->exiting = true;
    pthread_cond_broadcast(&scrubber->changed);
    pthread_mutex_unlock(&scrubber->lock);
    host_thread_join(&scrubber->thread);
}
