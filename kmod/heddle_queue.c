// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of a queue. What happens on it is in heddle_job.c. */
#include <drm/drm_drv.h>
#include <linux/dma-mapping.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_drv.h"
#include "heddle_exec.h"
#include "heddle_file.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_sched.h"
#include "heddle_usage.h"

/* Gives the queue the lowest free index, keeping the list sorted. */
static int link_queue(struct heddle_queue *queue)
{
	struct heddle_device *hdev = queue->hdev;
	struct list_head *previous = &hdev->queues;
	struct heddle_queue *other;

	spin_lock_irq(&hdev->job_lock);
	list_for_each_entry(other, &hdev->queues, link) {
		if (other->index != queue->index)
			break;

		previous = &other->link;
		queue->index++;
	}
	if (queue->index < HEDDLE_MAX_QUEUES)
		list_add(&queue->link, previous);
	if (queue->index < HEDDLE_MAX_QUEUES && heddle_queue_is_long_running(queue))
		list_add_tail(&queue->file_link, &queue->file->long_running);
	spin_unlock_irq(&hdev->job_lock);

	return queue->index < HEDDLE_MAX_QUEUES ? 0 : -ENOSPC;
}

static void unlink_queue(struct heddle_queue *queue)
{
	guard(spinlock_irq)(&queue->hdev->job_lock);
	list_del_init(&queue->link);
	list_del_init(&queue->file_link);
}

static int attach_to_firmware(struct heddle_queue *queue)
{
	struct heddle_device *hdev = queue->hdev;
	int err;

	heddle_lock_firmware(hdev);

	err = hdev->error ?: link_queue(queue);
	if (err)
		goto out_unlock;

	/* The new firmware is told of every linked queue, this one included. */
	if (heddle_queue_announce(queue))
		heddle_recover(hdev, "the firmware did not create a queue");

	err = hdev->error;
	if (err)
		unlink_queue(queue);

out_unlock:
	mutex_unlock(&hdev->fw_lock);
	return err;
}

/* Once this returns, the card has let go of the queue, and all of its jobs have ended. */
static void detach_from_firmware(struct heddle_queue *queue)
{
	struct heddle_device *hdev = queue->hdev;

	heddle_lock_firmware(hdev);

	unlink_queue(queue);
	if (!hdev->error && heddle_hw_queue_destroy(&hdev->hw, queue->index))
		heddle_recover(hdev, "the firmware did not destroy a queue");

	heddle_usage_collect(queue);
	mutex_unlock(&hdev->fw_lock);
	heddle_wait_online(hdev);

	spin_lock_irq(&hdev->job_lock);
	heddle_jobs_reap(queue);
	heddle_jobs_fail_all(queue, -ECANCELED);
	heddle_jobs_feed(hdev);
	spin_unlock_irq(&hdev->job_lock);
}

static void free_ring(struct heddle_dma *dma)
{
	struct heddle_queue *queue = container_of(dma, struct heddle_queue, dma);

	/* An unplug may have overtaken the queue's destruction. */
	scoped_guard(spinlock_irq, &queue->hdev->job_lock)
		heddle_jobs_fail_all(queue, -ENODEV);

	dma_free_coherent(queue->hdev->drm.dev, PAGE_SIZE, queue->ring.shared, queue->ring_dma);
}

static void free_queue(struct heddle_queue *queue)
{
	if (!heddle_queue_is_long_running(queue))
		heddle_sched_fini(queue);

	drm_dev_put(&queue->hdev->drm);
	kfree(queue);
}

static void free_work(struct work_struct *work)
{
	free_queue(container_of(work, struct heddle_queue, free_work));
}

static void free_now(struct kref *ref)
{
	free_queue(container_of(ref, struct heddle_queue, ref));
}

static void free_later(struct kref *ref)
{
	queue_work(heddle_cleanup_wq, &container_of(ref, struct heddle_queue, ref)->free_work);
}

struct heddle_queue *heddle_queue_get(struct heddle_queue *queue)
{
	kref_get(&queue->ref);
	return queue;
}

/* For the scheduler's workers, which the freeing waits for. */
void heddle_queue_put(struct heddle_queue *queue)
{
	kref_put(&queue->ref, free_later);
}

static void drop_queue(struct heddle_queue *queue)
{
	heddle_dma_release(&queue->hdev->mappings, &queue->dma);
	kref_put(&queue->ref, free_now);
}

static int init_ring(struct heddle_queue *queue)
{
	struct heddle_device *hdev = queue->hdev;
	struct heddle_ring *ring;

	ring = dma_alloc_coherent(hdev->drm.dev, PAGE_SIZE, &queue->ring_dma, GFP_KERNEL);
	if (!ring)
		return -ENOMEM;

	heddle_ring_init(&queue->ring, ring);
	heddle_dma_track(&hdev->mappings, &queue->dma, free_ring);
	return 0;
}

struct heddle_queue *heddle_queue_create(struct heddle_file *file, u32 priority, u32 flags)
{
	struct heddle_queue *queue = kzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);
	bool is_long_running = flags & DRM_HEDDLE_QUEUE_LONG_RUNNING;
	int err;

	if (!queue)
		return ERR_PTR(-ENOMEM);

	queue->hdev = file->hdev;
	queue->file = file;
	queue->priority = priority;
	queue->flags = flags;
	queue->ops = is_long_running ? &heddle_exec_job_ops : &heddle_sched_job_ops;
	queue->timeline = dma_fence_context_alloc(1);
	kref_init(&queue->ref);
	INIT_WORK(&queue->free_work, free_work);
	INIT_LIST_HEAD(&queue->file_link);
	INIT_LIST_HEAD(&queue->jobs);
	INIT_LIST_HEAD(&queue->waiting);

	err = is_long_running ? 0 : heddle_sched_init(queue);
	if (err) {
		kfree(queue);
		return ERR_PTR(err);
	}

	drm_dev_get(&queue->hdev->drm);
	err = init_ring(queue) ?: attach_to_firmware(queue);
	if (err) {
		drop_queue(queue);
		return ERR_PTR(err);
	}
	return queue;
}

/* Stops the queue's work at once, and cancels its jobs. No submit may be able to find it. */
void heddle_queue_destroy(struct heddle_queue *queue)
{
	detach_from_firmware(queue);
	drop_queue(queue);
}
