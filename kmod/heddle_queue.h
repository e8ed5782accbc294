/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_QUEUE_H
#define HEDDLE_QUEUE_H

#include "core/heddle_ring.h"
#include "heddle_compat.h"
#include "heddle_dma.h"
#include "heddle_watchdog.h"
#include "uapi/heddle_regs.h"

/* Of the ring's slots, those for jobs that bypass the scheduler. */
#define HEDDLE_DIRECT_SLOTS	2

struct heddle_device;
struct heddle_file;

/**
 * struct heddle_queue - a firmware queue, and the scheduler that feeds its ring
 */
struct heddle_queue {
	/** @hdev: the card */
	struct heddle_device *hdev;
	/** @file: the owner */
	struct heddle_file *file;
	/** @link: in heddle_device.queues */
	struct list_head link;
	/** @index: the firmware's name for it */
	u32 index;
	/** @priority: a DRM_HEDDLE_PRIORITY_* value */
	u32 priority;
	/** @ring_dma: the bus address of the ring */
	dma_addr_t ring_dma;
	/** @dma: the ring's mapping. Once @error is set, the ring may be gone. */
	struct heddle_dma dma;

	/** @sched: waits for in-fences and for room on the ring */
	struct drm_gpu_scheduler sched;
	/** @entity: the only one of @sched */
	struct drm_sched_entity entity;
	/** @blocker: the in-fence that @entity waits for; the scheduler's worker owns this */
	struct dma_fence *blocker;
	/** @job_count: jobs pushed to @entity and not yet freed */
	atomic_t job_count;
	/** @drained: woken when @job_count falls to zero */
	wait_queue_head_t drained;
	/** @fence_context: that of its jobs' fences */
	u64 fence_context;
	/** @last_seqno: under the file's lock: that of the newest one */
	u64 last_seqno;

	/** @ring: under job_lock */
	struct heddle_ring_state ring;
	/** @jobs: under job_lock: those whose fences have not signalled, oldest first */
	struct list_head jobs;
	/** @error: under job_lock: why the queue will run no more jobs, or 0 */
	int error;
	/** @shared_seqno: under job_lock: others may be waiting for the fences up to this one */
	u64 shared_seqno;
	/** @watch: under fw_lock */
	struct heddle_watch watch;
	/** @busy_seen: under fw_lock: its busy registers, when they were last collected */
	u64 busy_seen[HEDDLE_ENGINE_COUNT];
};

/* Whether the oldest job on the ring has hung. This needs fw_lock and job_lock. */
static inline bool heddle_queue_is_guilty(const struct heddle_queue *queue)
{
	return queue->watch.guilty && queue->watch.job == queue->ring.reaped;
}

struct heddle_queue *heddle_queue_create(struct heddle_device *hdev, struct heddle_file *file,
					 u32 priority);
void heddle_queue_destroy(struct heddle_queue *queue);
int heddle_queue_announce(struct heddle_queue *queue);
void heddle_queues_reap(struct heddle_device *hdev);

#endif
