// SPDX-License-Identifier: MIT
#include "qemu-device/copy/mover.h"

#include "uapi/heddle_regs.h"

#include <string.h>

/* NULL if a list may have this place and length. */
static const char *flaw_of_list(uint64_t list, uint64_t count)
{
    if (count < 1 || count > HEDDLE_MOVE_MAX_COUNT)
        return "MOVE_COUNT must be 1 to 128";
    if (list % 8 || list % HEDDLE_PAGE_SIZE + count * sizeof(struct heddle_move) > HEDDLE_PAGE_SIZE)
        return "the list must start at a multiple of 8, and lie within one page";
    return NULL;
}

static void refuse_list(const struct mover *mover, uint64_t list, uint64_t count, const char *flaw)
{
    host_complain(mover->link->host,
                  "a move of %" PRIu64 " entries at MOVE_LIST 0x%" PRIx64 " was refused: %s", count,
                  list, flaw);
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

/* NULL if the entry is valid, after others of so many bytes. */
static const char *flaw_of_entry(const struct mover *mover, const struct heddle_move *move,
                                 uint64_t earlier)
{
    if (move->flags & ~HEDDLE_MOVE_TO_HOST)
        return "the only flag is TO_HOST, 0x1";
    if (!move->size || (move->vram_offset | move->bus_address | move->size) % HEDDLE_PAGE_SIZE)
        return "it must be one or more whole pages of 4 KiB on both sides";
    if (move->vram_offset >= mover->vram.size || move->size > mover->vram.size - move->vram_offset)
        return "it must end within VRAM_SIZE";
    if (move->bus_address + (move->size - 1) < move->bus_address)
        return "its bus addresses must not wrap around";
    if (earlier + move->size > HEDDLE_MOVE_MAX_SIZE)
        return "a whole list may move at most 64 MiB";
    return NULL;
}

/* Returns how many bytes the entries move, or 0 if one is not valid. */
static uint64_t check_entries(const struct mover *mover, const struct heddle_move *moves,
                              unsigned count)
{
    uint64_t total = 0;

    for (unsigned i = 0; i < count; i++) {
        const struct heddle_move *move = &moves[i];
        const char *flaw = flaw_of_entry(mover, move, total);

        if (flaw) {
            host_complain(mover->link->host,
                          "a move was refused for entry %u (VRAM offset 0x%llx, bus address "
                          "0x%llx, size 0x%x, flags 0x%x): %s",
                          i, move->vram_offset, move->bus_address, move->size, move->flags, flaw);
            return 0;
        }
        total += move->size;
    }
    return total;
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
    struct heddle_move moves[HEDDLE_MOVE_MAX_COUNT] = {0};
    const char *flaw = flaw_of_list(list, count);
    uint64_t began = host_real_ns();

    if (flaw)
        refuse_list(mover, list, count, flaw);
    if (flaw || !read_list(mover->link, list, moves, count * sizeof(*moves)))
        return false;

    uint64_t total = check_entries(mover, moves, count);
    if (!total)
        return false;

    unsigned moved = 0;
    while (moved < count && move_entry(mover, &moves[moved], total >= CREW_LARGE_SIZE))
        moved++;
    close_windows(mover);
    host_trace(mover->link->host, HEDDLE_TRACE_MOVE, count, total, host_real_ns() - began);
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
    if (!idle)
        refuse_list(mover, mover->list, count, "the mover is busy; wait while MOVE_STATE is BUSY");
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
