// SPDX-License-Identifier: MIT
#include "qemu-device/copy/mover.h"

#include "uapi/heddle_regs.h"

#include <string.h>

static bool list_is_valid(uint64_t list, uint64_t count)
{
    return count >= 1 && count <= HEDDLE_MOVE_MAX_COUNT && list % 8 == 0 &&
           list % HEDDLE_PAGE_SIZE + count * sizeof(struct heddle_move) <= HEDDLE_PAGE_SIZE;
}

static bool read_list(const struct link *link, uint64_t address, void *moves, uint64_t size)
{
    struct link_window window;

    for (uint64_t done = 0; done < size; done += window.size) {
        if (!link_open(link, address + done, size - done, false, &window))
            return false;
        memcpy((uint8_t *)moves + done, window.memory, window.size);
        link_close(link, &window);
    }
    return true;
}

static bool entry_is_valid(const struct mover *mover, const struct heddle_move *move)
{
    return !(move->flags & ~HEDDLE_MOVE_TO_HOST) && move->size &&
           (move->vram_offset | move->bus_address | move->size) % HEDDLE_PAGE_SIZE == 0 &&
           move->vram_offset < mover->vram.size &&
           move->size <= mover->vram.size - move->vram_offset &&
           move->bus_address + (move->size - 1) > move->bus_address;
}

static void close_windows(struct mover *mover)
{
    crew_flush(&mover->crew, mover->link->host);
    while (mover->window_count)
        link_close(mover->link, &mover->windows[--mover->window_count]);
}

static bool move_entry(struct mover *mover, const struct heddle_move *move, bool is_large)
{
    bool to_host = move->flags & HEDDLE_MOVE_TO_HOST;

    for (uint64_t done = 0; done < move->size;) {
        struct link_window *window = &mover->windows[mover->window_count];
        uint8_t *vram = mover->vram.memory + move->vram_offset + done;

        if (!link_open(mover->link, move->bus_address + done, move->size - done, to_host, window))
            return false;
        mover->window_count++;
        done += window->size;

        uint8_t *to = to_host ? window->memory : vram, *from = to_host ? vram : window->memory;
        if (is_large)
            crew_add(&mover->crew, mover->link->host, to, from, window->size);
        else
            memmove(to, from, window->size);
        if (mover->window_count == CREW_GRAINS)
            close_windows(mover);
    }
    return true;
}

/* The list is read once and checked whole, so a bad one moves nothing. */
static bool run_list(struct mover *mover, uint64_t list, uint64_t count)
{
    struct heddle_move moves[HEDDLE_MOVE_MAX_COUNT];
    uint64_t total = 0;

    if (!list_is_valid(list, count) || !read_list(mover->link, list, moves, count * sizeof(*moves)))
        return false;
    for (unsigned i = 0; i < count; i++) {
        if (!entry_is_valid(mover, &moves[i]))
            return false;
        total += moves[i].size;
    }
    if (total > HEDDLE_MOVE_MAX_SIZE)
        return false;

    unsigned moved = 0;
    while (moved < count && move_entry(mover, &moves[moved], total >= CREW_LARGE_SIZE))
        moved++;
    close_windows(mover);
    return moved == count;
}

static void mover_main(void *argument)
{
    struct mover *mover = argument;

    pthread_mutex_lock(&mover->lock);
    while (!mover->exiting) {
        if (!mover_is_busy(mover)) {
            pthread_cond_wait(&mover->changed, &mover->lock);
            continue;
        }
        pthread_mutex_unlock(&mover->lock);
        bool moved = run_list(mover, mover->busy_list, mover->busy_count);

        pthread_mutex_lock(&mover->lock);
        mover->state = moved ? HEDDLE_MOVE_DONE : HEDDLE_MOVE_FAILED;
        pthread_cond_broadcast(&mover->changed);
        pthread_mutex_unlock(&mover->lock);

        link_interrupt(mover->link, HEDDLE_IRQ_FIRMWARE);
        pthread_mutex_lock(&mover->lock);
    }
    pthread_mutex_unlock(&mover->lock);
}

bool mover_is_busy(const struct mover *mover)
{
    return mover->state == HEDDLE_MOVE_BUSY;
}

bool mover_start(struct mover *mover, uint64_t count)
{
    pthread_mutex_lock(&mover->lock);
    bool idle = !mover_is_busy(mover);
    if (idle) {
        mover->count = count;
        mover->busy_list = mover->list;
        mover->busy_count = count;
        mover->state = HEDDLE_MOVE_BUSY;
    }
    pthread_mutex_unlock(&mover->lock);
    pthread_cond_broadcast(&mover->changed);
    return idle;
}

void mover_reset(struct mover *mover)
{
    mover->list = 0;
    mover->count = 0;
}

void mover_wait(struct mover *mover)
{
    pthread_mutex_lock(&mover->lock);
    while (mover_is_busy(mover))
        pthread_cond_wait(&mover->changed, &mover->lock);
    pthread_mutex_unlock(&mover->lock);
}

bool mover_init(struct mover *mover, const struct link *link, struct vram vram)
{
    mover->link = link;
    mover->vram = vram;
    pthread_mutex_init(&mover->lock, NULL);
    pthread_cond_init(&mover->changed, NULL);
    crew_init(&mover->crew);
    return host_thread_start(&mover->thread, link->host, "heddle-move", mover_main, mover);
}

void mover_finish(struct mover *mover)
{
    if (!mover->thread.started)
        return;

    pthread_mutex_lock(&mover->lock);
    mover->exiting = true;
    pthread_cond_broadcast(&mover->changed);
    pthread_mutex_unlock(&mover->lock);
    host_thread_join(&mover->thread);
    crew_finish(&mover->crew);
}
