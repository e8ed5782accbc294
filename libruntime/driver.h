/* SPDX-License-Identifier: MIT */
/*
 * All that the runtime asks of a driver. One implementation makes ioctls; the other, for runs with
 * no VM, does the kernel's work in the process. Each call means what the ioctl of the same name
 * does, is thread-safe, and returns 0 or a negative errno.
 */
#ifndef HEDDLE_DRIVER_H
#define HEDDLE_DRIVER_H

#include "uapi/heddle_accel.h"
#include "uapi/heddle_preset.h"

#include <stdbool.h>
#include <stdint.h>

/* An open card: one address space. Each driver defines it in its own way. */
struct driver_file;

struct driver_job {
    uint32_t queue;
    uint32_t size;
    uint64_t commands;
    const uint32_t *waits;
    uint32_t wait_count;
    uint32_t event;
    const struct drm_heddle_use *uses;
    uint32_t use_count;
};

/* Whether the card can be preempted and recover from page faults, as managed buffers need too. */
static inline bool driver_recovers_faults(const struct drm_heddle_get_info *info)
{
    return info->firmware_version >= (1 << 16 | 2);
}

struct driver {
    /*
     * A forked child may open the cards that its parent counted. An inherited file in which nothing
     * had been made is as good as a new one. Any other must be neither used nor closed.
     */
    unsigned (*count_cards)(void);
    int (*open)(unsigned card, struct driver_file **file);
    /* Ends the file's jobs and frees all that it owns. Unmap its buffers first. */
    void (*close)(struct driver_file *file);

    int (*get_info)(struct driver_file *file, struct drm_heddle_get_info *info);
    int (*get_time)(struct driver_file *file, struct drm_heddle_get_time *time);
    /* What the card has beyond this structure is dropped, and what it lacks is zero. */
    int (*get_preset)(struct driver_file *file, union heddle_preset_words *preset);

    int (*bo_create)(struct driver_file *file, uint64_t size, uint32_t flags, uint32_t *handle);
    int (*bo_userptr)(struct driver_file *file, void *address, uint64_t size, uint32_t flags,
                      uint32_t *handle);
    /* Shares a buffer of another card, and pins it. Unbind and close this handle first. */
    int (*bo_import)(struct driver_file *file, struct driver_file *exporter, uint32_t exported,
                     uint32_t *handle);
    void (*bo_close)(struct driver_file *file, uint32_t handle);

    /* Maps a whole buffer for the CPU. Unmap it before closing its handle. */
    int (*bo_map)(struct driver_file *file, uint32_t handle, uint64_t size, void **address);
    void (*bo_unmap)(struct driver_file *file, uint32_t handle, void *address, uint64_t size);
    /* A forked child gets nothing at such an address, where otherwise it gets a copy. */
    bool hides_maps_from_children;
    /* A buffer cannot move while it is so mapped. Maps then nest, and unmaps need no address. */
    bool pins_mapped_buffers;
    /* Maps a managed buffer over the caller's pages, until munmap(). A child gets nothing there. */
    int (*bo_map_managed)(struct driver_file *file, uint32_t handle, uint64_t size, void *address);

    /* An unmap names exactly the range of one earlier map, and maps never overlap. */
    int (*bind)(struct driver_file *file, const struct drm_heddle_bind_op *op);

    /* Every queue is long-running. The flags are the other DRM_HEDDLE_QUEUE_* ones. */
    int (*queue_create)(struct driver_file *file, uint32_t flags, uint32_t *queue);
    void (*queue_destroy)(struct driver_file *file, uint32_t queue);
    /* Never waits for earlier jobs, however many there are. */
    int (*exec)(struct driver_file *file, const struct driver_job *job);
    /* Waits for a job to end, well or badly: its records say which. */
    int (*event_wait)(struct driver_file *file, uint32_t event, int64_t deadline_ns);
};

/* With HEDDLE_HOSTED=1, the runtime loads this library from beside itself for this symbol. */
#define HOSTED_DRIVER_LIBRARY "libheddle-hosted.so"
#define HOSTED_DRIVER_SYMBOL  "heddle_hosted_driver"

#endif
