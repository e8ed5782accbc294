// SPDX-License-Identifier: MIT
/* Buffers, and each file's address space. */
#include "libruntime/hosted/hosted.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

enum placement {
    IN_VRAM,
    IN_VRAM_BLOCKS,
    IN_HOST_MEMORY,
    IN_USER_PAGES,
};

struct buffer {
    struct card *card;
    /* Its handle holds one, and so does each mapping. */
    unsigned references;
    enum placement placement;
    bool read_only;
    char *memory;
    uint64_t size;
    /* Only for IN_VRAM_BLOCKS. */
    struct vram_blocks blocks;
};

struct mapping {
    uint64_t address;
    uint64_t size;
    struct buffer *buffer;
};

static uint64_t vram_offset(const struct buffer *buffer)
{
    return (uintptr_t)buffer->memory - (uintptr_t)buffer->card->vram.memory;
}

/* Free VRAM is always zero, and takes no host memory. What cannot be scrubbed is not reused. */
static void release_vram(struct card *card, uint64_t offset, uint64_t size)
{
    if (heddle_hw_scrub(&card->hw, offset, size) == 0)
        vram_free(&card->vram, offset, size);
}

static void buffer_put(void *object)
{
    struct buffer *buffer = object;

    if (--buffer->references)
        return;
    if (buffer->placement == IN_VRAM)
        release_vram(buffer->card, vram_offset(buffer), buffer->size);
    else if (buffer->placement == IN_VRAM_BLOCKS)
        vram_free_gathered(&buffer->card->vram, &buffer->blocks);
    else if (buffer->placement == IN_HOST_MEMORY)
        munmap(buffer->memory, buffer->size);
    free(buffer);
}

static int find_vram(struct buffer *buffer)
{
    struct vram *vram = &buffer->card->vram;
    uint64_t offset;

    if (vram_allocate(vram, buffer->size, &offset) == 0) {
        buffer->memory = vram->memory + offset;
        return 0;
    }
    int error = vram_gather(vram, buffer->size, &buffer->blocks);
    buffer->placement = IN_VRAM_BLOCKS;
    buffer->memory = buffer->blocks.view;
    return error;
}

static int find_memory(struct buffer *buffer)
{
    switch (buffer->placement) {
    case IN_VRAM:
    case IN_VRAM_BLOCKS:
        return find_vram(buffer);
    case IN_HOST_MEMORY:
        buffer->memory =
            mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return buffer->memory == MAP_FAILED ? -ENOMEM : 0;
    case IN_USER_PAGES:
        break;
    }
    /* This refuses the same pages as pinning does. */
    int advice = buffer->read_only ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
    return madvise(buffer->memory, buffer->size, advice) == 0 ? 0 : -EFAULT;
}

static int add_buffer(struct driver_file *file, struct buffer wanted, uint32_t *handle)
{
    if (!wanted.size || (wanted.size | (uintptr_t)wanted.memory) % HEDDLE_PAGE_SIZE)
        return -EINVAL;
    struct buffer *buffer = malloc(sizeof(*buffer));
    if (!buffer)
        return -ENOMEM;
    *buffer = wanted;
    buffer->card = file->card;
    buffer->references = 1;

    pthread_mutex_lock(&file->card->lock);
    int error = memory_start(file);
    if (!error)
        error = find_memory(buffer);
    if (error) {
        free(buffer);
    } else {
        error = handles_add(&file->buffers, buffer, handle);
        if (error)
            buffer_put(buffer);
    }
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

int hosted_bo_create(struct driver_file *file, uint64_t size, uint32_t flags, uint32_t *handle)
{
    struct buffer wanted = {.placement = flags ? IN_HOST_MEMORY : IN_VRAM, .size = size};

    return flags & ~DRM_HEDDLE_BO_HOST ? -EINVAL : add_buffer(file, wanted, handle);
}

int hosted_bo_userptr(struct driver_file *file, void *address, uint64_t size, uint32_t flags,
                      uint32_t *handle)
{
    struct buffer wanted = {
        .placement = IN_USER_PAGES, .read_only = flags, .memory = address, .size = size};

    return flags & ~DRM_HEDDLE_USERPTR_READ_ONLY ? -EINVAL : add_buffer(file, wanted, handle);
}

void hosted_bo_close(struct driver_file *file, uint32_t handle)
{
    pthread_mutex_lock(&file->card->lock);
    struct buffer *buffer = handles_remove(&file->buffers, handle);
    if (buffer)
        buffer_put(buffer);
    pthread_mutex_unlock(&file->card->lock);
}

int hosted_bo_map(struct driver_file *file, uint32_t handle, uint64_t size, void **address)
{
    int error = 0;

    pthread_mutex_lock(&file->card->lock);
    const struct buffer *buffer = handles_find(&file->buffers, handle);
    if (!buffer)
        error = -ENOENT;
    else if (buffer->placement == IN_USER_PAGES || size > buffer->size)
        error = -EINVAL;
    else
        *address = buffer->memory;
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

static struct card *card_of(struct heddle_pt *pt)
{
    return OWNER_OF(pt, struct driver_file, pt)->card;
}

static struct heddle_pt_table *alloc_table(struct heddle_pt *pt)
{
    struct heddle_pt_table *table = calloc(1, sizeof(*table));
    uint64_t offset;

    if (!table || vram_allocate(&card_of(pt)->vram, HEDDLE_PAGE_SIZE, &offset) != 0) {
        free(table);
        return NULL;
    }
    table->vram_offset = offset;
    return table;
}

static void free_table(struct heddle_pt *pt, struct heddle_pt_table *table)
{
    release_vram(card_of(pt), table->vram_offset, HEDDLE_PAGE_SIZE);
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

int memory_start(struct driver_file *file)
{
    static const struct heddle_pt_ops ops = {alloc_table, free_table, write_entry, flush};

    if (file->pt.root)
        return 0;
    int error = card_start(file->card);
    return error ? error : heddle_pt_init(&file->pt, &ops);
}

/* Ranges that overlap compare as equal. */
static int compare_mappings(const void *left, const void *right)
{
    const struct mapping *a = left, *b = right;

    return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

static void mapping_free(void *object)
{
    struct mapping *mapping = object;

    buffer_put(mapping->buffer);
    free(mapping);
}

/* Calls a function, until it fails, for each part of a map that is contiguous in memory. */
static int for_each_run(struct heddle_pt *pt, const struct buffer *buffer,
                        const struct drm_heddle_bind_op *op,
                        int (*apply)(struct heddle_pt *pt, const struct heddle_pt_run *run))
{
    bool is_scattered = buffer->placement == IN_VRAM_BLOCKS;
    bool in_vram = is_scattered || buffer->placement == IN_VRAM;
    const struct vram_block whole = {in_vram ? vram_offset(buffer) : (uintptr_t)buffer->memory,
                                     buffer->size};
    const struct vram_block *block = is_scattered ? buffer->blocks.items : &whole;
    struct heddle_pt_run run = {
        .va = op->address,
        .flags = HEDDLE_PTE_READ | (in_vram ? 0 : HEDDLE_PTE_HOST) |
                 (op->flags & DRM_HEDDLE_BIND_WRITE ? HEDDLE_PTE_WRITE : 0) |
                 (op->flags & DRM_HEDDLE_BIND_EXEC ? HEDDLE_PTE_EXEC : 0),
    };
    uint64_t skip = op->offset, left = op->size;
    int error = 0;

    for (; is_scattered && skip >= block->size; block++)
        skip -= block->size;
    for (; left && !error; block++, skip = 0) {
        run.address = block->offset + skip;
        run.size = !is_scattered || left < block->size - skip ? left : block->size - skip;
        error = apply(pt, &run);
        run.va += run.size;
        left -= run.size;
    }
    return error;
}

static int map_run(struct heddle_pt *pt, const struct heddle_pt_run *run)
{
    heddle_pt_map(pt, run);
    return 0;
}

static int map(struct driver_file *file, const struct drm_heddle_bind_op *op)
{
    struct buffer *buffer = handles_find(&file->buffers, op->handle);
    struct mapping wanted = {op->address, op->size, buffer};

    if (!buffer)
        return -ENOENT;
    if (op->offset % HEDDLE_PAGE_SIZE || op->offset > buffer->size ||
        op->size > buffer->size - op->offset ||
        (buffer->read_only && op->flags & DRM_HEDDLE_BIND_WRITE) ||
        tfind(&wanted, &file->mappings, compare_mappings))
        return -EINVAL;

    struct mapping *mapping = malloc(sizeof(*mapping));
    if (!mapping)
        return -ENOMEM;
    *mapping = wanted;
    if (for_each_run(&file->pt, buffer, op, heddle_pt_prepare_map) != 0 ||
        !tsearch(mapping, &file->mappings, compare_mappings)) {
        heddle_pt_trim(&file->pt, op->address, op->size);
        free(mapping);
        return -ENOMEM;
    }
    buffer->references++;
    return for_each_run(&file->pt, buffer, op, map_run);
}

static int unmap(struct driver_file *file, const struct drm_heddle_bind_op *op)
{
    struct mapping wanted = {.address = op->address, .size = op->size};
    struct mapping **node = tfind(&wanted, &file->mappings, compare_mappings);

    if (!node || (*node)->address != op->address || (*node)->size != op->size)
        return -EINVAL;
    struct mapping *mapping = *node;
    int error = heddle_pt_prepare_unmap(&file->pt, op->address, op->size);
    if (error)
        return error;
    heddle_pt_unmap(&file->pt, op->address, op->size);
    heddle_pt_flush(&file->pt);
    tdelete(mapping, &file->mappings, compare_mappings);
    mapping_free(mapping);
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

void memory_close(struct driver_file *file)
{
    if (file->pt.root)
        heddle_pt_fini(&file->pt);
    tdestroy(file->mappings, mapping_free);
    handles_destroy(&file->buffers, buffer_put);
}
