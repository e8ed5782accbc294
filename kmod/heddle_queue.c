// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of a queue. What happens on it is in heddle_job.c. */
#include <linux/dma-mapping.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_job.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_usage.h"
#include "heddle_vm.h"
#include "heddle_watchdog.h"

/* Ends the jobs that the firmware has finished. Any context may call this. */
void heddle_queues_reap(struct heddle_device *hdev)
{
	struct heddle_queue *queue;
	unsigned long flags;

	spin_lock_irqsave(&hdev->job_lock, flags);
	list_for_each_entry(queue, &hdev->queues, link) {
		if (heddle_jobs_reap(queue)) {
			hdev->ring_corrupt = true;
			heddle_watchdog_kick(hdev);
		}
	}
	spin_unlock_irqrestore(&hdev->job_lock, flags);
}

/* Tells the firmware of a queue, whose ring must be new. */
int heddle_queue_announce(struct heddle_queue *queue)
{
	lockdep_assert_held(&queue->hdev->fw_lock);

	heddle_usage_begin(queue);
	return heddle_hw_queue_create(&queue->hdev->hw, queue->index, queue->ring_dma,
				      heddle_vm_root_table(queue->file->vm), queue->priority);
}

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
	spin_unlock_irq(&hdev->job_lock);

	return queue->index < HEDDLE_MAX_QUEUES ? 0 : -ENOSPC;
}

static void unlink_queue(struct heddle_queue *queue)
{
	guard(spinlock_irq)(&queue->hdev->job_lock);
	list_del(&queue->link);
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

/* Once this returns, the card has let go of the queue, and its scheduler is paused. */
static void detach_from_firmware(struct heddle_queue *queue)
{
	struct heddle_device *hdev = queue->hdev;

	heddle_lock_firmware(hdev);

	drm_sched_wqueue_stop(&queue->sched);
	unlink_queue(queue);
	if (!hdev->error && heddle_hw_queue_destroy(&hdev->hw, queue->index))
		heddle_recover(hdev, "the firmware did not destroy a queue");

	heddle_usage_collect(queue);
	mutex_unlock(&hdev->fw_lock);
	heddle_wait_online(hdev);

	scoped_guard(spinlock_irq, &hdev->job_lock) {
		heddle_jobs_reap(queue);
		heddle_jobs_fail_all(queue, -ECANCELED);
	}
}

static int init_scheduler(struct heddle_queue *queue)
{
	const struct drm_sched_init_args args = {
		.ops = &heddle_sched_ops,
		.submit_wq = queue->hdev->wq,
		.num_rqs = 1,
		.credit_limit = HEDDLE_RING_SLOTS - HEDDLE_DIRECT_SLOTS,
		/* Its timer cannot tell long from hung: see heddle_watchdog.c. */
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = DRM_HEDDLE_NAME,
		.dev = queue->hdev->drm.dev,
	};
	struct drm_gpu_scheduler *sched = &queue->sched;
	int err;

	err = drm_sched_init(sched, &args);
	if (err)
		return err;

	/* The firmware weighs priorities, so the only run queue will do. */
	err = drm_sched_entity_init(&queue->entity, DRM_SCHED_PRIORITY_KERNEL, &sched, 1, NULL);
	if (err)
		drm_sched_fini(sched);

	return err;
}

static void fini_scheduler(struct heddle_queue *queue)
{
	/* The workers go first: the last of them may still be looking at the entity. */
	drm_sched_wqueue_stop(&queue->sched);
	drm_sched_entity_fini(&queue->entity);
	drm_sched_fini(&queue->sched);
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
	heddle_dma_release(queue->hdev, &queue->dma);
	kfree(queue);
}

struct heddle_queue *heddle_queue_create(struct heddle_device *hdev, struct heddle_file *file,
					 u32 priority)
{
	struct heddle_queue *queue = kzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);
	struct heddle_ring *ring;
	int err;

	if (!queue)
		return ERR_PTR(-ENOMEM);

	ring = dma_alloc_coherent(hdev->drm.dev, PAGE_SIZE, &queue->ring_dma, GFP_KERNEL);
	if (!ring) {
		kfree(queue);
		return ERR_PTR(-ENOMEM);
	}

	queue->hdev = hdev;
	queue->file = file;
	queue->priority = priority;
	queue->fence_context = dma_fence_context_alloc(1);
	heddle_ring_init(&queue->ring, ring);
	init_waitqueue_head(&queue->drained);
	INIT_LIST_HEAD(&queue->jobs);
	heddle_dma_track(hdev, &queue->dma, free_ring);

	err = init_scheduler(queue);
	if (err)
		goto err_free_queue;

	err = attach_to_firmware(queue);
	if (err)
		goto err_fini_scheduler;

	return queue;

err_fini_scheduler:
	fini_scheduler(queue);
err_free_queue:
	free_queue(queue);
	return ERR_PTR(err);
}

/* Stops the queue's work at once, and cancels its jobs. No submit may be able to find it. */
void heddle_queue_destroy(struct heddle_queue *queue)
{
	detach_from_firmware(queue);

	/* drm_sched_fini() frees no job, so let them all pass through the scheduler. */
	heddle_jobs_unblock(queue);
	drm_sched_wqueue_start(&queue->sched);
	wait_event(queue->drained, !atomic_read(&queue->job_count));

	fini_scheduler(queue);
	free_queue(queue);
}
