/* SPDX-License-Identifier: MIT */
/*
 * The kernel's part, played inside the process. The page tables, rings and register sequences are
 * the driver's own, from kmod/core/, and so are the rules of eviction; this adds only what Linux
 * would supply. A bus address is a pointer of the process. One lock for each card covers everything
 * that belongs to the card.
 */
#ifndef HEDDLE_HOSTED_H
#define HEDDLE_HOSTED_H

#include "kmod/core/heddle_hw.h"
#include "kmod/core/heddle_pt.h"
#include "kmod/core/heddle_residency.h"
#include "kmod/core/heddle_ring.h"
#include "libruntime/driver.h"
#include "libruntime/hosted/handles.h"
#include "libruntime/hosted/vram.h"
#include "qemu-device/model.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/queue.h>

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
    union heddle_preset_words preset;
    struct vram vram;
    struct queue *queues[HEDDLE_MAX_QUEUES];
    /* Jobs are numbered from 1, as they come. */
    uint64_t last_job;
    /* The buffers in VRAM, least recently used first, and their size. */
    TAILQ_HEAD(, buffer) residents;
    uint64_t resident_bytes;
    /* A page table could not be had for lack of VRAM. */
    bool lacks_table;
};

struct driver_file {
    struct card *card;
    /* It has no root until the file's first use. */
    struct heddle_pt pt;
    /* A tsearch() tree, by address; and those in it that mirror the process. */
    void *mappings;
    LIST_HEAD(, mapping) mirror;
    struct handles buffers;
    /* Its part of the card's, and how much of that an eviction in the making would take. */
    uint64_t resident_bytes;
    uint64_t doomed_bytes;
    /* The job that each event stands for, or NULL. */
    struct job **events;
    uint32_t event_capacity;
};

struct queue {
    struct driver_file *file;
    uint32_t index;
    bool mirrors_process;
    bool is_suspended;
    struct heddle_ring_state ring;
    /* Its jobs in order: first those on the ring, then from first_held those that wait. */
    struct job *oldest, *newest, *first_held;
};

/* Names a job without keeping it alive. */
struct job_id {
    uint32_t queue_index;
    uint64_t number;
};

enum buffer_kind {
    BUFFER_VRAM, /* in host memory while it is evicted */
    BUFFER_MANAGED,
    BUFFER_HOST,
    BUFFER_BORROWED, /* the application's pages, or another card's buffer */
};

/* Where a buffer's bytes lie. */
struct backing {
    char *memory;
    bool in_vram;
    /* Empty unless it is in VRAM as an overlay. */
    struct vram_blocks overlay;
};

struct buffer {
    struct driver_file *file;
    /* Its handle holds one, and so does each mapping. */
    unsigned references;
    enum buffer_kind kind;
    bool read_only;
    bool is_private;
    uint64_t size;
    struct backing backing;
    LIST_HEAD(, mapping) mappings;
    /* The CPU's mappings and other cards' imports, which drop theirs without this card's lock. */
    atomic_uint pins;
    /* What an import has pinned. */
    struct buffer *exported;

    /* residency.c */
    TAILQ_ENTRY(buffer) resident_link;
    struct buffer *next_victim;
    struct job_id user;
    uint64_t used_ns;
    uint64_t refused_until_ns;
    struct heddle_bounces bounces;
};

/* With no buffer, it mirrors the process's own pages. */
struct mapping {
    uint64_t address;
    uint64_t size;
    uint64_t offset;
    /* DRM_HEDDLE_BIND_* flags. */
    uint32_t rights;
    struct buffer *buffer;
    /* Among its buffer's, or in the file's mirror. */
    LIST_ENTRY(mapping) link;
};

/* Functions named hosted_* are those of struct driver. All others expect the card's lock. */

/* card.c */
unsigned hosted_count_cards(void);
struct card *hosted_card(unsigned index);
int card_start(struct card *card);
uint64_t monotonic_ns(void);

/* backing.c */

/* Of the whole process: the size of the buffers that are for VRAM but lie in host memory. */
extern _Atomic uint64_t spilled_bytes;

/* Its bytes are zero, but for those of a managed buffer that has a backing already. */
int backing_create(const struct buffer *buffer, bool in_vram, struct backing *backing);
void backing_free(const struct buffer *buffer, const struct backing *backing);
/* Its contiguous parts in turn, as VRAM offsets or else as bus addresses. */
struct vram_block backing_block(const struct buffer *buffer, const struct backing *backing,
                                size_t index);
/* Gives a new backing the buffer's bytes. */
int backing_fill(const struct buffer *buffer, const struct backing *backing);
void vram_release(struct card *card, uint64_t offset, uint64_t size);

/* buffers.c */
void buffer_put(void *object);
int hosted_bo_create(struct driver_file *file, uint64_t size, uint32_t flags, uint32_t *handle);
int hosted_bo_userptr(struct driver_file *file, void *address, uint64_t size, uint32_t flags,
                      uint32_t *handle);
int hosted_bo_import(struct driver_file *file, struct driver_file *exporter, uint32_t exported,
                     uint32_t *handle);
void hosted_bo_close(struct driver_file *file, uint32_t handle);
int hosted_bo_map(struct driver_file *file, uint32_t handle, uint64_t size, void **address);
void hosted_bo_unmap(struct driver_file *file, uint32_t handle, void *address, uint64_t size);
int hosted_bo_map_managed(struct driver_file *file, uint32_t handle, uint64_t size, void *address);
/* Whether the process has these pages, with the right to write them if asked. */
bool pages_are_usable(uint64_t address, uint64_t size, bool writable);

/* space.c */
int space_start(struct driver_file *file);
void space_close(struct driver_file *file);
/* Any mapping that overlaps a range, or NULL. */
struct mapping *space_find(struct driver_file *file, uint64_t address, uint64_t size);
/* The range must be free. */
int space_add(struct driver_file *file, struct mapping wanted);
/* If it is one of the mirror's, the caller flushes. */
void space_remove(struct driver_file *file, struct mapping *mapping);
/* These change the entries of all of a buffer's mappings, in the steps of heddle_pt.h. */
int space_prepare(const struct buffer *buffer, const struct backing *backing);
void space_give_up(const struct buffer *buffer);
void space_point_at(const struct buffer *buffer, const struct backing *backing);
void space_clear(const struct buffer *buffer);
int hosted_bind(struct driver_file *file, const struct drm_heddle_bind_op *op);

/* residency.c */
int residency_place(struct buffer *buffer);
void residency_forget(struct buffer *buffer);
/* Whether residency_use() would try to move anything. */
bool residency_needs_moves(struct driver_file *file, const struct drm_heddle_use *uses,
                           uint32_t count);
void residency_use(struct driver_file *file, const struct drm_heddle_use *uses, uint32_t count,
                   struct job_id user);
/* Maps a managed buffer that a job has touched. */
int residency_fault(struct buffer *buffer, struct job_id user);
/* After -ENOMEM: if that was for lack of a page table, evicts a buffer. Says whether to retry. */
bool residency_free_table(struct card *card);

/* faults.c */
/* Says whether the access may be tried again. */
bool fault_repair(struct queue *queue, const struct heddle_ring_fault *fault, struct job_id user);
/* Drops at least those mirrored pages that the process no longer has. */
void mirror_refresh(struct driver_file *file);

/* jobs.c */
void jobs_advance(struct card *card);
bool job_has_ended(const struct card *card, struct job_id id);
/* Whether any job of the file is on a ring. */
bool jobs_are_running(const struct driver_file *file);
/* Keeps the card out of a file's address space, until the card's queues are resumed. */
int jobs_suspend(struct driver_file *file);
void jobs_resume(struct card *card);
void jobs_close(struct driver_file *file);
int hosted_queue_create(struct driver_file *file, uint32_t flags, uint32_t *id);
void hosted_queue_destroy(struct driver_file *file, uint32_t id);
int hosted_exec(struct driver_file *file, const struct driver_job *request);
int hosted_event_wait(struct driver_file *file, uint32_t event, int64_t deadline_ns);

#endif
