/* SPDX-License-Identifier: MIT */
/*
 * The kernel's part, played inside the process. The page tables, rings and register sequences are
 * the driver's own, from kmod/core/; this adds only what Linux would supply. A bus address is a
 * pointer of the process. One lock for each card covers everything that belongs to the card.
 */
#ifndef HEDDLE_HOSTED_H
#define HEDDLE_HOSTED_H

#include "kmod/core/heddle_hw.h"
#include "kmod/core/heddle_pt.h"
#include "libruntime/driver.h"
#include "libruntime/hosted/handles.h"
#include "libruntime/hosted/vram.h"
#include "qemu-device/model.h"

#include <pthread.h>
#include <semaphore.h>

#define OWNER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct card {
    pthread_mutex_t lock;
    pthread_cond_t job_ended;
    sem_t interrupts;
    struct heddle_model_config config;
    /* NULL until the card's first use. */
    struct heddle_model *model;
    struct heddle_hw hw;
    struct drm_heddle_get_info info;
    struct vram vram;
    struct queue *queues[HEDDLE_MAX_QUEUES];
};

struct driver_file {
    struct card *card;
    /* It has no root until the file's first use. */
    struct heddle_pt pt;
    /* A tsearch() tree, by address. */
    void *mappings;
    struct handles buffers;
    struct handles syncs;
};

/* Functions named hosted_* are those of struct driver. All others expect the card's lock. */

/* card.c */
unsigned hosted_count_cards(void);
struct card *hosted_card(unsigned index);
int card_start(struct card *card);
uint64_t monotonic_ns(void);

/* memory.c */
int memory_start(struct driver_file *file);
void memory_close(struct driver_file *file);
int hosted_bo_create(struct driver_file *file, uint64_t size, uint32_t flags, uint32_t *handle);
int hosted_bo_userptr(struct driver_file *file, void *address, uint64_t size, uint32_t flags,
                      uint32_t *handle);
void hosted_bo_close(struct driver_file *file, uint32_t handle);
int hosted_bo_map(struct driver_file *file, uint32_t handle, uint64_t size, void **address);
int hosted_bind(struct driver_file *file, const struct drm_heddle_bind_op *op);

/* jobs.c */
void jobs_advance(struct card *card);
void jobs_close(struct driver_file *file);
int hosted_queue_create(struct driver_file *file, uint32_t priority, uint32_t *id);
void hosted_queue_destroy(struct driver_file *file, uint32_t id);
int hosted_submit(struct driver_file *file, const struct driver_job *request);
int hosted_sync_create(struct driver_file *file, uint32_t *handle);
void hosted_sync_destroy(struct driver_file *file, uint32_t handle);
int hosted_sync_wait(struct driver_file *file, uint32_t handle, int64_t deadline_ns);

#endif
