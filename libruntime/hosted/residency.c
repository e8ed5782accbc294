// SPDX-License-Identifier: MIT
/*
 * Which buffers are in VRAM: the work of TTM, by the rules of heddle_residency.h. A move suspends
 * the owner's queues, copies, points the entries at the new pages, and flushes. Whoever starts one
 * resumes the queues when all of its moves are done.
 */
#include "libruntime/hosted/hosted.h"

#include <unistd.h>

/* A buffer may need a page table for each 2 MiB, and a few above those. */
#define TABLE_BYTES(size) ((size) / HEDDLE_TABLE_ENTRIES + HEDDLE_TABLE_LEVELS * HEDDLE_PAGE_SIZE)

static void add_resident(struct buffer *buffer)
{
    struct card *card = buffer->file->card;

    TAILQ_INSERT_TAIL(&card->residents, buffer, resident_link);
    card->resident_bytes += buffer->size;
    buffer->file->resident_bytes += buffer->size;
}

void residency_forget(struct buffer *buffer)
{
    struct card *card = buffer->file->card;

    if (!buffer->backing.in_vram)
        return;
    TAILQ_REMOVE(&card->residents, buffer, resident_link);
    buffer->file->resident_bytes -= buffer->size;
    card->resident_bytes -= buffer->size;
}

/* Moving. */

/* Has the card use a new backing in place of the buffer's present one. */
static int switch_over(struct buffer *buffer, const struct backing *next)
{
    bool is_managed = buffer->kind == BUFFER_MANAGED;

    /* The card faults if it wants such a buffer again, so it need not be preempted. */
    if (is_managed && !next->in_vram) {
        space_clear(buffer);
        heddle_bounces_note(&buffer->bounces, monotonic_ns());
        return 0;
    }
    int error = space_prepare(buffer, next);
    if (!error && !is_managed)
        error = jobs_suspend(buffer->file);
    if (!error)
        error = backing_fill(buffer, next);
    if (error)
        space_give_up(buffer);
    else
        space_point_at(buffer, next);
    return error;
}

static bool move(struct buffer *buffer, bool to_vram)
{
    struct backing next, previous = buffer->backing;

    if (backing_create(buffer, to_vram, &next) != 0)
        return false;
    if (switch_over(buffer, &next) != 0) {
        backing_free(buffer, &next);
        return false;
    }
    heddle_pt_flush(&buffer->file->pt);
    residency_forget(buffer);
    buffer->backing = next;
    if (to_vram)
        add_resident(buffer);
    backing_free(buffer, &previous);
    return true;
}

/* Evicting. */

/* How much VRAM must be freed before a buffer fits. */
static uint64_t shortfall(const struct card *card, uint64_t size)
{
    int64_t over_room = card->resident_bytes + size - heddle_buffer_room(card->info.vram_size);
    int64_t over_free = size + TABLE_BYTES(size) - card->vram.free_pages * HEDDLE_PAGE_SIZE;
    int64_t lack = over_room > over_free ? over_room : over_free;

    return lack > 0 ? lack : 0;
}

static bool may_evict(const struct driver_file *claimant, const struct heddle_claim *claim,
                      const struct buffer *buffer)
{
    const struct heddle_occupant occupant = {
        .held = buffer->file->resident_bytes - buffer->file->doomed_bytes,
        .used_ns = buffer->used_ns,
        .is_own = buffer->file == claimant,
        .in_use = !job_has_ended(buffer->file->card, buffer->user),
    };

    return !buffer->pins && heddle_may_evict(claim, &occupant);
}

/* It chooses all its victims first, so that none goes for a claim that would fail anyway. */
static bool make_room(struct buffer *buffer, bool spare_own)
{
    struct driver_file *file = buffer->file;
    struct card *card = file->card;
    uint64_t needed = shortfall(card, buffer->size), found = 0;
    struct buffer *victims = NULL, **end = &victims;

    if (!needed || needed > card->resident_bytes - (spare_own ? file->resident_bytes : 0))
        return !needed;
    struct heddle_claim claim = {
        .size = buffer->size, .now_ns = monotonic_ns(), .spare_own = spare_own};
    for (struct buffer *other = TAILQ_FIRST(&card->residents); other && found < needed;
         other = TAILQ_NEXT(other, resident_link)) {
        claim.held = file->resident_bytes - file->doomed_bytes;
        if (!may_evict(file, &claim, other))
            continue;
        other->file->doomed_bytes += other->size;
        found += other->size;
        *end = other;
        end = &other->next_victim;
    }
    *end = NULL;

    bool has_room = found >= needed;
    for (struct buffer *victim = victims; victim; victim = victim->next_victim) {
        victim->file->doomed_bytes = 0;
        has_room = has_room && move(victim, false);
    }
    return has_room;
}

bool residency_free_table(struct card *card)
{
    const struct heddle_claim claim = {.is_table = true};
    struct buffer *victim = card->lacks_table ? TAILQ_FIRST(&card->residents) : NULL;

    while (victim && !(may_evict(NULL, &claim, victim) && move(victim, false)))
        victim = TAILQ_NEXT(victim, resident_link);
    card->lacks_table = false;
    jobs_resume(card);
    return victim;
}

/* Claiming. */

/* Linux would sooner kill the process than refuse it memory, so the limit is set here. */
static bool host_has_room(uint64_t size)
{
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

    return spilled_bytes + size <= memory - memory / 4;
}

int residency_place(struct buffer *buffer)
{
    struct card *card = buffer->file->card;

    if (buffer->size > card->info.vram_size ||
        (shortfall(card, buffer->size) && !host_has_room(buffer->size)))
        return -ENOMEM;
    if (buffer->kind == BUFFER_MANAGED)
        return host_has_room(buffer->size) ? backing_create(buffer, false, &buffer->backing)
                                           : -ENOMEM;
    bool has_room = make_room(buffer, true);
    jobs_resume(card);
    if (!has_room || backing_create(buffer, true, &buffer->backing) != 0)
        return backing_create(buffer, false, &buffer->backing);
    add_resident(buffer);
    return 0;
}

static void note_use(struct buffer *buffer, struct job_id user, uint64_t now_ns)
{
    struct card *card = buffer->file->card;

    buffer->user = user;
    buffer->used_ns = now_ns;
    if (buffer->backing.in_vram) {
        TAILQ_REMOVE(&card->residents, buffer, resident_link);
        TAILQ_INSERT_TAIL(&card->residents, buffer, resident_link);
    }
}

static bool should_move(const struct buffer *buffer, bool to_vram, uint64_t now_ns)
{
    return buffer->backing.in_vram != to_vram && !buffer->pins &&
           (!to_vram || now_ns >= buffer->refused_until_ns);
}

static void bring_in(struct buffer *buffer, uint64_t now_ns)
{
    if (!make_room(buffer, false) || !move(buffer, true))
        buffer->refused_until_ns = now_ns + HEDDLE_RESIDENCY_PERIOD_NS;
}

/* NULL if it has been closed since, or never moves. */
static struct buffer *find_used(struct driver_file *file, const struct drm_heddle_use *use)
{
    struct buffer *buffer = handles_find(&file->buffers, use->handle);

    return buffer && (buffer->kind == BUFFER_VRAM || buffer->kind == BUFFER_MANAGED) ? buffer
                                                                                     : NULL;
}

static bool wants_vram(const struct drm_heddle_use *use)
{
    return !(use->flags & DRM_HEDDLE_USE_ON_HOST);
}

bool residency_needs_moves(struct driver_file *file, const struct drm_heddle_use *uses,
                           uint32_t count)
{
    uint64_t now_ns = count ? monotonic_ns() : 0;

    for (uint32_t i = 0; i < count; i++) {
        const struct buffer *buffer = find_used(file, &uses[i]);

        if (buffer && should_move(buffer, wants_vram(&uses[i]), now_ns))
            return true;
    }
    return false;
}

void residency_use(struct driver_file *file, const struct drm_heddle_use *uses, uint32_t count,
                   struct job_id user)
{
    uint64_t now_ns = count ? monotonic_ns() : 0;
    bool has_moved = false;

    /* All are in use before any moves, so that they do not evict one another. */
    for (uint32_t i = 0; i < count; i++) {
        struct buffer *buffer = find_used(file, &uses[i]);

        if (buffer && wants_vram(&uses[i]))
            note_use(buffer, user, now_ns);
    }
    for (uint32_t i = 0; i < count; i++) {
        struct buffer *buffer = find_used(file, &uses[i]);

        if (!buffer || !should_move(buffer, wants_vram(&uses[i]), now_ns))
            continue;
        if (wants_vram(&uses[i]))
            bring_in(buffer, now_ns);
        else
            move(buffer, false);
        buffer->bounces.count = 0;
        has_moved = true;
    }
    if (has_moved)
        jobs_resume(file->card);
}

int residency_fault(struct buffer *buffer, struct job_id user)
{
    struct card *card = buffer->file->card;
    uint64_t now_ns = monotonic_ns();

    note_use(buffer, user, now_ns);
    if (should_move(buffer, true, now_ns) && !heddle_is_thrashing(&buffer->bounces)) {
        buffer->bounces.arrived_ns = now_ns;
        bring_in(buffer, now_ns);
        jobs_resume(card);
    }
    while (space_prepare(buffer, &buffer->backing) != 0)
        if (!residency_free_table(card))
            return -ENOMEM;
    space_point_at(buffer, &buffer->backing);
    return 0;
}
