// SPDX-License-Identifier: MIT
#include "qemu-device/mmu/mmu.h"

void mmu_init(struct mmu *mmu, struct vram vram, const struct link *link)
{
    *mmu = (struct mmu){.vram = vram, .link = link, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void mmu_reset(struct mmu *mmu)
{
    pthread_mutex_lock(&mmu->lock);
    mmu->flush_tag = 0;
    mmu->flushed_tag = 0;
    pthread_mutex_unlock(&mmu->lock);
}

static void complete_flush(struct mmu *mmu)
{
    host_trace(mmu->link->host, HEDDLE_TRACE_MMU_FLUSH, mmu->flush_tag, mmu->flush_visits,
               host_real_ns() - mmu->flush_ns);
    mmu->flushed_tag = mmu->flush_tag;
}

void mmu_flush(struct mmu *mmu, uint64_t tag)
{
    pthread_mutex_lock(&mmu->lock);
    if (tag == mmu->flushed_tag)
        host_complain(mmu->link->host,
                      "MMU_FLUSH was given 0x%" PRIx64
                      ", which MMU_FLUSHED shows already; each flush needs a new value",
                      tag);
    mmu->generation++;
    mmu->flush_tag = tag;
    mmu->flush_ns = host_real_ns();
    mmu->flush_visits = 0;
    for (struct mmu_visit *visit = LIST_FIRST(&mmu->visits); visit;
         visit = LIST_NEXT(visit, node)) {
        visit->yield = true;
        mmu->flush_visits++;
    }
    mmu->stale_visits = mmu->flush_visits;
    if (!mmu->stale_visits)
        complete_flush(mmu);
    pthread_mutex_unlock(&mmu->lock);
}

struct address_space mmu_new_space(struct mmu *mmu, uint64_t root)
{
    return (struct address_space){.root = root, .id = ++mmu->last_space_id};
}

void mmu_begin_visit(struct mmu *mmu, struct mmu_visit *visit)
{
    pthread_mutex_lock(&mmu->lock);
    visit->generation = mmu->generation;
    LIST_INSERT_HEAD(&mmu->visits, visit, node);
    pthread_mutex_unlock(&mmu->lock);
}

void mmu_end_visit(struct mmu *mmu, struct mmu_visit *visit)
{
    pthread_mutex_lock(&mmu->lock);
    LIST_REMOVE(visit, node);
    if (visit->generation != mmu->generation && --mmu->stale_visits == 0)
        complete_flush(mmu);
    pthread_mutex_unlock(&mmu->lock);
}
