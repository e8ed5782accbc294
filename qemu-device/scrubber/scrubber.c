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

/* NULL if the range is valid. */
static const char *flaw_of(const struct scrubber *scrubber, uint64_t offset, uint64_t size)
{
    if ((offset | size) % HEDDLE_PAGE_SIZE)
        return "both must be multiples of 4 KiB";
    if (!size || size > HEDDLE_SCRUB_MAX_SIZE)
        return "the size must be 4 KiB to 64 MiB";
    if (offset >= scrubber->vram_size || size > scrubber->vram_size - offset)
        return "it must end within VRAM_SIZE";
    return NULL;
}

bool scrubber_start(struct scrubber *scrubber, uint64_t size)
{
    uint64_t offset = scrubber->offset;
    const char *flaw = flaw_of(scrubber, offset, size);

    pthread_mutex_lock(&scrubber->lock);
    bool idle = scrubber->state != HEDDLE_SCRUB_BUSY;
    if (idle) {
        scrubber->size = size;
        scrubber->busy_offset = offset;
        scrubber->busy_size = size;
        scrubber->state = flaw ? HEDDLE_SCRUB_REFUSED : HEDDLE_SCRUB_BUSY;
    }
    pthread_mutex_unlock(&scrubber->lock);

    if (!idle)
        flaw = "the scrubber is busy; wait while SCRUB_STATE is BUSY";
    if (flaw) {
        host_trace(scrubber->host, HEDDLE_TRACE_BAD_SCRUB, offset, size, scrubber->vram_size);
        host_complain(scrubber->host,
                      "a scrub of 0x%" PRIx64 " bytes at offset 0x%" PRIx64 " was refused: %s",
                      size, offset, flaw);
    }
    pthread_cond_broadcast(&scrubber->changed);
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
