// SPDX-License-Identifier: MIT
/* Buffers and their handles. The CPU's mapping is a buffer's own memory, so it pins the buffer. */
#include "libruntime/hosted/hosted.h"

#include <stdlib.h>
#include <sys/mman.h>

#define MANAGED_FLAGS (DRM_HEDDLE_BO_MANAGED | DRM_HEDDLE_BO_PRIVATE)

void buffer_put(void *object)
{
    struct buffer *buffer = object;

    if (--buffer->references)
        return;
    residency_forget(buffer);
    if (buffer->kind != BUFFER_BORROWED)
        backing_free(buffer, &buffer->backing);
    if (buffer->exported)
        buffer->exported->pins--;
    free(buffer);
}

static int find_memory(struct buffer *buffer)
{
    if (buffer->kind == BUFFER_BORROWED)
        return 0;
    return buffer->kind == BUFFER_HOST ? backing_create(buffer, false, &buffer->backing)
                                       : residency_place(buffer);
}

static int add_buffer(struct driver_file *file, const struct buffer *wanted, uint32_t *handle)
{
    if (!wanted->size || wanted->size % HEDDLE_PAGE_SIZE)
        return -EINVAL;
    struct buffer *buffer = malloc(sizeof(*buffer));
    if (!buffer)
        return -ENOMEM;
    memcpy(buffer, wanted, sizeof(*buffer));
    buffer->file = file;
    buffer->references = 1;

    pthread_mutex_lock(&file->card->lock);
    int error = space_start(file);
    if (!error)
        error = find_memory(buffer);
    if (error) {
        free(buffer);
    } else {
        error = handles_add(&file->buffers, buffer, handle);
        if (error) {
            /* The caller still has its pin. */
            buffer->exported = NULL;
            buffer_put(buffer);
        }
    }
    pthread_mutex_unlock(&file->card->lock);
    return error;
}

int hosted_bo_create(struct driver_file *file, uint64_t size, uint32_t flags, uint32_t *handle)
{
    struct buffer wanted = {.kind = flags & DRM_HEDDLE_BO_HOST ? BUFFER_HOST : BUFFER_VRAM,
                            .is_private = flags & DRM_HEDDLE_BO_PRIVATE,
                            .size = size};

    if (flags == MANAGED_FLAGS && !driver_recovers_faults(&file->card->info))
        return -EOPNOTSUPP;
    if (flags == MANAGED_FLAGS)
        wanted.kind = BUFFER_MANAGED;
    else if (flags & ~(DRM_HEDDLE_BO_HOST | DRM_HEDDLE_BO_PRIVATE))
        return -EINVAL;
    return add_buffer(file, &wanted, handle);
}

/* This refuses the same pages as pinning does. */
bool pages_are_usable(uint64_t address, uint64_t size, bool writable)
{
    return madvise((void *)address, size, writable ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) == 0;
}

int hosted_bo_userptr(struct driver_file *file, void *address, uint64_t size, uint32_t flags,
                      uint32_t *handle)
{
    struct buffer wanted = {.kind = BUFFER_BORROWED,
                            .read_only = flags,
                            .is_private = true,
                            .size = size,
                            .backing.memory = address};

    if (flags & ~DRM_HEDDLE_USERPTR_READ_ONLY || (size | (uintptr_t)address) % HEDDLE_PAGE_SIZE)
        return -EINVAL;
    return pages_are_usable((uintptr_t)address, size, !flags) ? add_buffer(file, &wanted, handle)
                                                              : -EFAULT;
}

/* Returns NULL if there is no such buffer. A pinned one keeps its backing. */
static struct buffer *pin(struct driver_file *file, uint32_t handle)
{
    pthread_mutex_lock(&file->card->lock);
    struct buffer *buffer = handles_find(&file->buffers, handle);
    if (buffer)
        buffer->pins++;
    pthread_mutex_unlock(&file->card->lock);
    return buffer;
}

/* The other card's VRAM is at a bus address, as it is through a BAR. */
int hosted_bo_import(struct driver_file *file, struct driver_file *exporter, uint32_t exported,
                     uint32_t *handle)
{
    struct buffer *original = pin(exporter, exported);

    if (!original)
        return -ENOENT;
    struct buffer wanted = {.kind = BUFFER_BORROWED,
                            .is_private = true,
                            .size = original->size,
                            .backing.memory = original->backing.memory,
                            .exported = original};
    int error = original->is_private ? -EINVAL : add_buffer(file, &wanted, handle);
    if (error)
        original->pins--;
    return error;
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
    struct buffer *buffer = pin(file, handle);

    if (!buffer)
        return -ENOENT;
    if (buffer->kind == BUFFER_BORROWED || size > buffer->size) {
        buffer->pins--;
        return -EINVAL;
    }
    *address = buffer->backing.memory;
    return 0;
}

void hosted_bo_unmap(struct driver_file *file, uint32_t handle, void *address, uint64_t size)
{
    (void)address, (void)size;
    pthread_mutex_lock(&file->card->lock);
    ((struct buffer *)handles_find(&file->buffers, handle))->pins--;
    pthread_mutex_unlock(&file->card->lock);
}

int hosted_bo_map_managed(struct driver_file *file, uint32_t handle, uint64_t size, void *address)
{
    int error = 0;

    pthread_mutex_lock(&file->card->lock);
    const struct buffer *buffer = handles_find(&file->buffers, handle);
    if (!buffer || buffer->kind != BUFFER_MANAGED || size > buffer->size)
        error = -EINVAL;
    /* With an old size of zero, this maps the same pages again. */
    else if (mremap(buffer->backing.memory, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, address) ==
                 MAP_FAILED ||
             madvise(address, size, MADV_DONTFORK) != 0)
        error = -errno;
    pthread_mutex_unlock(&file->card->lock);
    return error;
}
