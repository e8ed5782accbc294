// SPDX-License-Identifier: MIT
/* Each file's address space: its page tables, and what is mapped in them. */
#include "libruntime/hosted/hosted.h"

#include <search.h>
#include <stdlib.h>

static struct card *card_of(struct heddle_pt *pt)
{
    return OWNER_OF(pt, struct driver_file, pt)->card;
}

static struct heddle_pt_table *alloc_table(struct heddle_pt *pt)
{
    struct heddle_pt_table *table = calloc(1, sizeof(*table));
    uint64_t offset;

    if (!table || vram_allocate(&card_of(pt)->vram, HEDDLE_PAGE_SIZE, &offset) != 0) {
        card_of(pt)->lacks_table = table;
        free(table);
        return NULL;
    }
    table->vram_offset = offset;
    return table;
}

static void free_table(struct heddle_pt *pt, struct heddle_pt_table *table)
{
    vram_release(card_of(pt), table->vram_offset, HEDDLE_PAGE_SIZE);
    free(table);
}

static void write_entry(struct heddle_pt *pt, __u64 offset, __u64 entry)
{
    __u64 *entries = card_of(pt)->config.vram;

    WRITE_ONCE(entries[offset / sizeof(entry)], entry);
}

static void flush(struct heddle_pt *pt)
{
    /* The caller is about to free what the card may still be using; only a stopped card is safe. */
    if (heddle_hw_flush(&card_of(pt)->hw) != 0)
        heddle_hw_stop(&card_of(pt)->hw);
}

int space_start(struct driver_file *file)
{
    static const struct heddle_pt_ops ops = {alloc_table, free_table, write_entry, flush};

    if (file->pt.root)
        return 0;
    int error = card_start(file->card);
    if (error)
        return error;
    do {
        error = heddle_pt_init(&file->pt, &ops);
    } while (error && residency_free_table(file->card));
    return error;
}

/* Ranges that overlap compare as equal. */
static int compare_mappings(const void *left, const void *right)
{
    const struct mapping *a = left, *b = right;

    return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

struct mapping *space_find(struct driver_file *file, uint64_t address, uint64_t size)
{
    struct mapping **node = tfind(&(struct mapping){.address = address, .size = size},
                                  &file->mappings, compare_mappings);

    return node ? *node : NULL;
}

/* Entries. */

/* Calls a function, until it fails, for each part of a mapping that is contiguous in memory. */
static int for_each_run(struct heddle_pt *pt, const struct mapping *mapping,
                        const struct backing *backing,
                        int (*apply)(struct heddle_pt *pt, const struct heddle_pt_run *run))
{
    struct heddle_pt_run run = {
        .va = mapping->address,
        .flags = HEDDLE_PTE_READ | (backing && backing->in_vram ? 0 : HEDDLE_PTE_HOST) |
                 (mapping->rights & DRM_HEDDLE_BIND_WRITE ? HEDDLE_PTE_WRITE : 0) |
                 (mapping->rights & DRM_HEDDLE_BIND_EXEC ? HEDDLE_PTE_EXEC : 0),
    };
    uint64_t skip = mapping->offset, left = mapping->size;
    int error = 0;

    for (size_t i = 0; left && !error; i++) {
        struct vram_block block = backing ? backing_block(mapping->buffer, backing, i)
                                          : (struct vram_block){mapping->address, mapping->size};

        if (skip >= block.size) {
            skip -= block.size;
            continue;
        }
        run.address = block.offset + skip;
        run.size = left < block.size - skip ? left : block.size - skip;
        error = apply(pt, &run);
        run.va += run.size;
        left -= run.size;
        skip = 0;
    }
    return error;
}

static int map_run(struct heddle_pt *pt, const struct heddle_pt_run *run)
{
    heddle_pt_map(pt, run);
    return 0;
}

int space_prepare(const struct buffer *buffer, const struct backing *backing)
{
    for (struct mapping *mapping = LIST_FIRST(&buffer->mappings); mapping;
         mapping = LIST_NEXT(mapping, link)) {
        if (for_each_run(&buffer->file->pt, mapping, backing, heddle_pt_prepare_map) != 0) {
            space_give_up(buffer);
            return -ENOMEM;
        }
    }
    return 0;
}

void space_give_up(const struct buffer *buffer)
{
    for (struct mapping *mapping = LIST_FIRST(&buffer->mappings); mapping;
         mapping = LIST_NEXT(mapping, link))
        heddle_pt_trim(&buffer->file->pt, mapping->address, mapping->size);
    heddle_pt_flush(&buffer->file->pt);
}

void space_point_at(const struct buffer *buffer, const struct backing *backing)
{
    for (struct mapping *mapping = LIST_FIRST(&buffer->mappings); mapping;
         mapping = LIST_NEXT(mapping, link))
        for_each_run(&buffer->file->pt, mapping, backing, map_run);
}

/* No large page reaches beyond its mapping, so removing a whole one needs no preparation. */
void space_clear(const struct buffer *buffer)
{
    for (struct mapping *mapping = LIST_FIRST(&buffer->mappings); mapping;
         mapping = LIST_NEXT(mapping, link))
        heddle_pt_unmap(&buffer->file->pt, mapping->address, mapping->size);
}

/* Mappings. */

static int write_entries(struct driver_file *file, const struct mapping *mapping)
{
    const struct backing *backing = mapping->buffer ? &mapping->buffer->backing : NULL;

    /* The card's first access has to fault. */
    if (backing && mapping->buffer->kind == BUFFER_MANAGED)
        return 0;
    while (for_each_run(&file->pt, mapping, backing, heddle_pt_prepare_map) != 0) {
        heddle_pt_trim(&file->pt, mapping->address, mapping->size);
        heddle_pt_flush(&file->pt);
        if (!residency_free_table(file->card))
            return -ENOMEM;
    }
    return for_each_run(&file->pt, mapping, backing, map_run);
}

int space_add(struct driver_file *file, struct mapping wanted)
{
    struct mapping *mapping = malloc(sizeof(*mapping));

    if (!mapping)
        return -ENOMEM;
    *mapping = wanted;
    if (!tsearch(mapping, &file->mappings, compare_mappings) || write_entries(file, mapping) != 0) {
        tdelete(mapping, &file->mappings, compare_mappings);
        free(mapping);
        return -ENOMEM;
    }
    if (mapping->buffer) {
        mapping->buffer->references++;
        LIST_INSERT_HEAD(&mapping->buffer->mappings, mapping, link);
    } else {
        LIST_INSERT_HEAD(&file->mirror, mapping, link);
    }
    return 0;
}

static void mapping_free(void *object)
{
    struct mapping *mapping = object;

    LIST_REMOVE(mapping, link);
    if (mapping->buffer)
        buffer_put(mapping->buffer);
    free(mapping);
}

void space_remove(struct driver_file *file, struct mapping *mapping)
{
    heddle_pt_unmap(&file->pt, mapping->address, mapping->size);
    if (mapping->buffer)
        heddle_pt_flush(&file->pt);
    tdelete(mapping, &file->mappings, compare_mappings);
    mapping_free(mapping);
}

static int map(struct driver_file *file, const struct drm_heddle_bind_op *op)
{
    struct buffer *buffer = handles_find(&file->buffers, op->handle);
    struct mapping *obstacle;

    if (!buffer)
        return -ENOENT;
    if (op->offset % HEDDLE_PAGE_SIZE || op->offset > buffer->size ||
        op->size > buffer->size - op->offset ||
        (buffer->read_only && op->flags & DRM_HEDDLE_BIND_WRITE))
        return -EINVAL;

    while ((obstacle = space_find(file, op->address, op->size)) && !obstacle->buffer)
        space_remove(file, obstacle);
    heddle_pt_flush(&file->pt);
    if (obstacle)
        return -EINVAL;
    return space_add(
        file, (struct mapping){op->address, op->size, op->offset, op->flags, .buffer = buffer});
}

static int unmap(struct driver_file *file, const struct drm_heddle_bind_op *op)
{
    struct mapping *mapping = space_find(file, op->address, op->size);

    if (!mapping || !mapping->buffer || mapping->address != op->address ||
        mapping->size != op->size)
        return -EINVAL;
    space_remove(file, mapping);
    return 0;
}

int hosted_bind(struct driver_file *file, const struct drm_heddle_bind_op *op)
{
    if (!heddle_pt_range_valid(op->address, op->size))
        return -EINVAL;
    pthread_mutex_lock(&file->card->lock);
    int error = op->op == DRM_HEDDLE_BIND_MAP ? map(file, op) : unmap(file, op);
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

void space_close(struct driver_file *file)
{
    if (file->pt.root)
        heddle_pt_fini(&file->pt);
    tdestroy(file->mappings, mapping_free);
}
