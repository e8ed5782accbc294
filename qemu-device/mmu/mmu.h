/* SPDX-License-Identifier: MIT */
/*
 * The MMU's shared part: address spaces and the flush.
 *
 * Memory is used in short visits, such as one slice of a launch. A flush starts a new generation,
 * which makes every cached translation stale, asks the visits in progress to end, and is complete
 * when the last of them has. Nobody waits for it.
 */
#ifndef HEDDLE_MMU_UNIT_H
#define HEDDLE_MMU_UNIT_H

#include "qemu-device/link/link.h"
#include "qemu-device/mmu/walk.h"

#include <stdatomic.h>
#include <sys/queue.h>

struct address_space {
    uint64_t root;
    /* Never used twice, unlike the root, so that a later queue finds nothing cached. */
    uint64_t id;
};

struct mmu_visit {
    LIST_ENTRY(mmu_visit) node;
    uint64_t generation;
    /* Asks the visitor to leave soon. Anyone may set it. */
    atomic_bool yield;
};

struct mmu {
    struct vram vram;
    const struct link *link;
    _Atomic uint64_t last_space_id;

    pthread_mutex_t lock;
    LIST_HEAD(, mmu_visit) visits;
    _Atomic uint64_t generation;
    /* The latest flush: its tag, when it came, how many visits it found and how many remain. */
    _Atomic uint64_t flush_tag;
    uint64_t flush_ns;
    unsigned flush_visits;
    unsigned stale_visits;
    _Atomic uint64_t flushed_tag;
};

void mmu_init(struct mmu *mmu, struct vram vram, const struct link *link);
void mmu_reset(struct mmu *mmu);
void mmu_flush(struct mmu *mmu, uint64_t tag);

/* Any root is safe: one that is no page of VRAM maps nothing. */
struct address_space mmu_new_space(struct mmu *mmu, uint64_t root);

void mmu_begin_visit(struct mmu *mmu, struct mmu_visit *visit);
void mmu_end_visit(struct mmu *mmu, struct mmu_visit *visit);

#endif
