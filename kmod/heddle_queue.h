/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_QUEUE_H
#define HEDDLE_QUEUE_H

#include "core/heddle_ring.h"
#include "heddle_dma.h"
#include "heddle_job.h"
#include "heddle_watchdog.h"
#include "uapi/heddle_accel.h"
#include "uapi/heddle_regs.h"

struct heddle_device;
struct heddle_file;

enum heddle_fault_state {
	HEDDLE_FAULT_NONE,
	HEDDLE_FAULT_REPORTED,
	HEDDLE_FAULT_TAKEN,
};

/**
 * struct heddle_queue_fault - a recoverable fault. A copy says all without its queue.
 * @state: whether there is one, and whether the pager has it
 * @report: what the firmware said
 * @index: the queue's
 * @serial: unique on the card, whereas the firmware's numbers start again with each ring
 * @may_mirror: the queue has DRM_HEDDLE_QUEUE_SYSTEM_SVM
 */
struct heddle_queue_fault {
	enum heddle_fault_state state;
	struct heddle_ring_fault report;
	u32 index;
	u64 serial;
	bool may_mirror;
};

/**
 * struct heddle_queue - a firmware queue, and the jobs for its ring
 */
struct heddle_queue {
	/** @hdev: the card, with a reference */
	struct heddle_device *hdev;
	/** @file: the owner, until the queue is destroyed */
	struct heddle_file *file;
	/** @ref: the file has one, and so does each job that is in @sched */
	struct kref ref;
	/** @free_work: frees it after the last of those jobs */
	struct work_struct free_work;
	/** @link: in heddle_device.queues, or else empty */
	struct list_head link;
	/** @file_link: in heddle_file.long_running, likewise */
	struct list_head file_link;
	/** @index: the firmware's name for it */
	u32 index;
	/** @priority: a DRM_HEDDLE_PRIORITY_* value */
	u32 priority;
	/** @flags: DRM_HEDDLE_QUEUE_* flags */
	u32 flags;
	/** @ops: its kind of job */
	const struct heddle_job_ops *ops;
	/** @ring_dma: the bus address of the ring */
	dma_addr_t ring_dma;
	/** @dma: the ring's mapping. Once @error is set, the ring may be gone. */
	struct heddle_dma dma;

	/** @sched: of an ordinary queue: waits for in-fences, and times its jobs */
	struct drm_gpu_scheduler sched;
	/** @entity: the only one of @sched */
	struct drm_sched_entity entity;
	/** @timeout_ms: how long each job may take, or 0 */
	unsigned int timeout_ms;
	/** @timeline: unique to it; the context of its jobs' fences, if they have any */
	u64 timeline;
	/** @last_seqno: changed under the file's lock and job_lock: that of the newest job */
	u64 last_seqno;

	/** @retired: under job_lock: the seqno of the newest job that has retired */
	u64 retired;
	/** @ring: under job_lock */
	struct heddle_ring_state ring;
	/** @jobs: under job_lock: those that have not retired, oldest first */
	struct list_head jobs;
	/** @waiting: under job_lock: those of them that have not reached the ring */
	struct list_head waiting;
	/** @fault: under job_lock: the one at which its job is parked */
	struct heddle_queue_fault fault;
	/** @is_resetting: under job_lock: the ring takes no jobs for the moment */
	bool is_resetting;
	/** @error: under job_lock: why the queue will run no more jobs, or 0 */
	int error;

	/** @is_suspended: under fw_lock: the firmware has been told so */
	bool is_suspended;
	/** @watch: under fw_lock */
	struct heddle_watch watch;
	/** @busy_seen: under fw_lock: its busy registers, when they were last collected */
	u64 busy_seen[HEDDLE_ENGINE_COUNT];
};

static inline bool heddle_queue_is_long_running(const struct heddle_queue *queue)
{
	return queue->flags & DRM_HEDDLE_QUEUE_LONG_RUNNING;
}

/* Whether the oldest job on the ring has hung. This needs fw_lock and job_lock. */
static inline bool heddle_queue_is_guilty(const struct heddle_queue *queue)
{
	return queue->watch.guilty && queue->watch.job == queue->ring.reaped;
}

struct heddle_queue *heddle_queue_create(struct heddle_file *file, u32 priority, u32 flags);
void heddle_queue_destroy(struct heddle_queue *queue);
struct heddle_queue *heddle_queue_get(struct heddle_queue *queue);
void heddle_queue_put(struct heddle_queue *queue);

/* heddle_control.c: what the firmware is told about queues. These three need fw_lock. */
int heddle_queue_announce(struct heddle_queue *queue);
void heddle_queue_reset(struct heddle_queue *queue, int error);
void heddle_queues_update(struct heddle_device *hdev);

void heddle_queues_reap(struct heddle_device *hdev);
void heddle_queue_resolve_fault(struct heddle_device *hdev, const struct heddle_queue_fault *fault,
				bool repaired);
void heddle_queues_fail_long_running(struct heddle_file *file, int error);

#endif
