/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_JOB_H
#define HEDDLE_JOB_H

#include <linux/dma-fence.h>

#include "heddle_compat.h"

struct heddle_queue;

enum heddle_job_state {
	HEDDLE_JOB_WAITING,
	HEDDLE_JOB_ON_RING,
	HEDDLE_JOB_ENDED,
};

/**
 * struct heddle_job - one submit. It is freed with its fence.
 */
struct heddle_job {
	/** @fence: what syncobjs receive; first, for dma_fence_free() */
	struct dma_fence fence;
	/** @fence_lock: the fence's own, since it may outlive the card */
	spinlock_t fence_lock;
	/** @base: the scheduler's part */
	struct drm_sched_job base;
	/** @commands: the device address of its packets */
	u64 commands;
	/** @size: their size */
	u32 size;

	/** @state: under job_lock */
	enum heddle_job_state state;
	/** @link: under job_lock: in heddle_queue.jobs */
	struct list_head link;
	/** @number: its place on the ring, once it is there */
	u64 number;
	/** @error: how it ended, once it has */
	int error;

	/** @waits_passed: how many of @waits the scheduler is done with */
	u32 waits_passed;
	/** @wait_count: how many there are */
	u32 wait_count;
	/** @waits: its in-fences */
	struct dma_fence *waits[] __counted_by(wait_count);
};

extern const struct drm_sched_backend_ops heddle_sched_ops;

struct heddle_job *heddle_job_alloc(u64 commands, u32 size, u32 wait_count);
void heddle_job_discard(struct heddle_job *job);
struct dma_fence *heddle_job_push(struct heddle_job *job, struct heddle_queue *queue,
				  u64 client_id);

/* These need job_lock. */
u64 heddle_jobs_oldest_seqno(struct heddle_queue *queue);
struct dma_fence *heddle_jobs_get_obstacle(struct heddle_queue *queue);
int heddle_jobs_reap(struct heddle_queue *queue);
void heddle_jobs_fail_ring(struct heddle_queue *queue, int oldest_error, int error);
void heddle_jobs_fail_all(struct heddle_queue *queue, int error);

void heddle_jobs_unblock(struct heddle_queue *queue);

#endif
