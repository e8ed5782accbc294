// SPDX-License-Identifier: MIT
/* The driver interface as ioctls on /dev/accel/accelN. */
#include "libruntime/core/device/card.h"

#include "libruntime/core/base/list.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#define MAX_NODES 256
/* For long-running queues. */
#define NEEDED_MINOR 1

struct driver_file {
    struct list link;
    unsigned card;
    /* After a fork it is -1 in the child, until the file is used. */
    _Atomic int fd;
};

/* Guards the list of files and their opening. fork() waits for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list files = {&files, &files};

/* Each card's node, fixed when the cards are counted so that an unplug renumbers nothing. */
static char *nodes[MAX_NODES];
static unsigned node_count;

static void lock_files(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_files(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child must not keep its parent's buffers and jobs alive. */
static void close_inherited(void)
{
    for (struct list *link = files.next; link != &files; link = link->next) {
        struct driver_file *file = CONTAINER_OF(link, struct driver_file, link);

        close(file->fd);
        file->fd = -1;
    }
    unlock_files();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock_files, unlock_files, close_inherited);
}

static int descriptor_of(struct driver_file *file)
{
    if (file->fd < 0) {
        lock_files();
        if (file->fd < 0)
            file->fd = open(nodes[file->card], O_RDWR | O_CLOEXEC);
        unlock_files();
    }
    return file->fd;
}

static int call(struct driver_file *file, unsigned long request, void *argument)
{
    return drmIoctl(descriptor_of(file), request, argument) ? -errno : 0;
}

static bool is_heddle(const char *node)
{
    int fd = open(node, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    drmVersionPtr version = drmGetVersion(fd);
    bool ours = version && strcmp(version->name, DRM_HEDDLE_NAME) == 0;
    if (ours &&
        (version->version_major != DRM_HEDDLE_MAJOR || version->version_minor < NEEDED_MINOR)) {
        fprintf(stderr,
                "heddle: the driver of %s has interface version %d.%d, but this runtime needs "
                "%d.%d; load the heddle module that came with it\n",
                node, version->version_major, version->version_minor, DRM_HEDDLE_MAJOR,
                NEEDED_MINOR);
        ours = false;
    }
    drmFreeVersion(version);
    close(fd);
    return ours;
}

/* libdrm lists only /dev/dri. */
static unsigned drm_count_cards(void)
{
    glob_t found;

    if (node_count || glob("/dev/accel/accel*", 0, NULL, &found) != 0)
        return node_count;
    for (size_t i = 0; i < found.gl_pathc && node_count < MAX_NODES; i++) {
        char *node = is_heddle(found.gl_pathv[i]) ? strdup(found.gl_pathv[i]) : NULL;
        if (node)
            nodes[node_count++] = node;
    }
    globfree(&found);
    return node_count;
}

static void drm_close(struct driver_file *file)
{
    lock_files();
    list_remove(&file->link);
    close(file->fd);
    unlock_files();
    free(file);
}

static int drm_open(unsigned card, struct driver_file **file)
{
    if (card >= node_count)
        return -ENODEV;
    *file = malloc(sizeof(**file));
    if (!*file)
        return -ENOMEM;
    **file = (struct driver_file){.card = card, .fd = -1};
    lock_files();
    list_append(&files, &(*file)->link);
    unlock_files();

    int error = descriptor_of(*file) < 0 ? -errno : 0;
    if (error)
        drm_close(*file);
    return error;
}

static int drm_get_info(struct driver_file *file, struct drm_heddle_get_info *info)
{
    return call(file, DRM_IOCTL_HEDDLE_GET_INFO, info);
}

static int drm_get_time(struct driver_file *file, struct drm_heddle_get_time *time)
{
    return call(file, DRM_IOCTL_HEDDLE_GET_TIME, time);
}

static int drm_get_preset(struct driver_file *file, union heddle_preset_words *preset)
{
    struct drm_heddle_query query = {DRM_HEDDLE_QUERY_PRESET, sizeof(*preset), (uintptr_t)preset};

    memset(preset, 0, sizeof(*preset));
    return call(file, DRM_IOCTL_HEDDLE_QUERY, &query);
}

static int drm_bo_create(struct driver_file *file, uint64_t size, uint32_t flags, uint32_t *handle)
{
    struct drm_heddle_bo_create create = {.size = size, .flags = flags};
    int error = call(file, DRM_IOCTL_HEDDLE_BO_CREATE, &create);
    *handle = create.handle;
    return error;
}

static int drm_bo_userptr(struct driver_file *file, void *address, uint64_t size, uint32_t flags,
                          uint32_t *handle)
{
    struct drm_heddle_bo_userptr pin = {
        .address = (uintptr_t)address, .size = size, .flags = flags};
    int error = call(file, DRM_IOCTL_HEDDLE_BO_USERPTR, &pin);
    *handle = pin.handle;
    return error;
}

static int drm_bo_import(struct driver_file *file, struct driver_file *exporter, uint32_t exported,
                         uint32_t *handle)
{
    int importer = descriptor_of(file), dma_buf;

    /* In a child, the descriptor would keep the buffer alive. */
    lock_files();
    int error =
        drmPrimeHandleToFD(exporter->fd, exported, DRM_CLOEXEC | DRM_RDWR, &dma_buf) ? -errno : 0;
    if (!error) {
        error = drmPrimeFDToHandle(importer, dma_buf, handle) ? -errno : 0;
        close(dma_buf);
    }
    unlock_files();
    return error;
}

static void drm_bo_close(struct driver_file *file, uint32_t handle)
{
    drmCloseBufferHandle(file->fd, handle);
}

/* At *address, unless that is NULL. */
static int map_buffer(struct driver_file *file, uint32_t handle, uint64_t size, void **address)
{
    struct drm_heddle_bo_mmap_offset where = {.handle = handle};
    int error = call(file, DRM_IOCTL_HEDDLE_BO_MMAP_OFFSET, &where);
    if (error)
        return error;
    /* In a child, the mapping would keep the file open and reach the parent's bytes. */
    lock_files();
    *address = mmap(*address, size, PROT_READ | PROT_WRITE, MAP_SHARED | (*address ? MAP_FIXED : 0),
                    file->fd, where.offset);
    error = *address == MAP_FAILED ? -errno : 0;
    if (!error)
        madvise(*address, size, MADV_DONTFORK);
    unlock_files();
    return error;
}

static int drm_bo_map(struct driver_file *file, uint32_t handle, uint64_t size, void **address)
{
    *address = NULL;
    return map_buffer(file, handle, size, address);
}

static int drm_bo_map_managed(struct driver_file *file, uint32_t handle, uint64_t size,
                              void *address)
{
    return map_buffer(file, handle, size, &address);
}

static void drm_bo_unmap(struct driver_file *file, uint32_t handle, void *address, uint64_t size)
{
    (void)file, (void)handle;
    munmap(address, size);
}

static int drm_bind(struct driver_file *file, const struct drm_heddle_bind_op *op)
{
    struct drm_heddle_vm_bind bind = {.ops = {(uintptr_t)op, 1, sizeof(*op)}};
    return call(file, DRM_IOCTL_HEDDLE_VM_BIND, &bind);
}

static int drm_queue_create(struct driver_file *file, uint32_t flags, uint32_t *queue)
{
    struct drm_heddle_queue_create create = {.priority = DRM_HEDDLE_PRIORITY_NORMAL,
                                             .flags = DRM_HEDDLE_QUEUE_LONG_RUNNING | flags};
    int error = call(file, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &create);
    *queue = create.queue;
    return error;
}

static void drm_queue_destroy(struct driver_file *file, uint32_t queue)
{
    struct drm_heddle_queue_destroy destroy = {.queue = queue};
    call(file, DRM_IOCTL_HEDDLE_QUEUE_DESTROY, &destroy);
}

static int drm_exec(struct driver_file *file, const struct driver_job *job)
{
    struct drm_heddle_exec exec = {
        .queue = job->queue,
        .size = job->size,
        .commands = job->commands,
        .waits = {(uintptr_t)job->waits, job->wait_count, sizeof(*job->waits)},
        .uses = {(uintptr_t)job->uses, job->use_count, sizeof(*job->uses)},
        .event = job->event,
    };
    return call(file, DRM_IOCTL_HEDDLE_EXEC, &exec);
}

static int drm_event_wait(struct driver_file *file, uint32_t event, int64_t deadline_ns)
{
    struct drm_heddle_event_wait wait = {.event = event, .deadline_ns = deadline_ns};
    return call(file, DRM_IOCTL_HEDDLE_EVENT_WAIT, &wait);
}

const struct driver drm_driver = {
    .count_cards = drm_count_cards,
    .open = drm_open,
    .close = drm_close,
    .get_info = drm_get_info,
    .get_time = drm_get_time,
    .get_preset = drm_get_preset,
    .bo_create = drm_bo_create,
    .bo_userptr = drm_bo_userptr,
    .bo_import = drm_bo_import,
    .bo_close = drm_bo_close,
    .bo_map = drm_bo_map,
    .bo_unmap = drm_bo_unmap,
    .hides_maps_from_children = true,
    .bo_map_managed = drm_bo_map_managed,
    .bind = drm_bind,
    .queue_create = drm_queue_create,
    .queue_destroy = drm_queue_destroy,
    .exec = drm_exec,
    .event_wait = drm_event_wait,
};
