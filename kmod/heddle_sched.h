/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_SCHED_H
#define HEDDLE_SCHED_H

#include <linux/dma-fence.h>

#include "heddle_job.h"

/**
 * struct heddle_sched_job - a job of an ordinary queue. It is freed with its fence.
 */
struct heddle_sched_job {
	/** @fence: what syncobjs and reservations receive; first, for dma_fence_free() */
	struct dma_fence fence;
	/** @fence_lock: the fence's own, since it may outlive the card */
	spinlock_t fence_lock;
	/** @job: the ring's part */
	struct heddle_job job;
	/** @base: the scheduler's part */
	struct drm_sched_job base;
	/** @queue: a reference to it, from the push until the scheduler frees the job */
	struct heddle_queue *queue;
	/** @is_ready: under job_lock: the scheduler has seen its in-fences signal */
	bool is_ready;
	/** @has_failed_wait: set before @is_ready: one of them had an error */
	bool has_failed_wait;
	/** @wait_count: how many there are */
	u32 wait_count;
	/** @waits: its in-fences */
	struct dma_fence *waits[] __counted_by(wait_count);
};

extern const struct heddle_job_ops heddle_sched_job_ops;
extern unsigned int heddle_shared_timeout_ms;

int heddle_sched_init(struct heddle_queue *queue);
void heddle_sched_fini(struct heddle_queue *queue);

/* The caller fills in the in-fences, then pushes the job or discards it. */
struct heddle_sched_job *heddle_sched_job_alloc(u64 commands, u32 size, u32 wait_count);
void heddle_sched_job_discard(struct heddle_sched_job *job);
struct dma_fence *heddle_sched_job_push(struct heddle_sched_job *job, struct heddle_queue *queue);

#endif
