// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The conversation with the firmware about queues that exist: what has ended or
 * faulted, and what is to stop, go on or start afresh. A request that goes
 * unanswered has the firmware reloaded, which takes every job off the rings.
 */
#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_pager.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_usage.h"
#include "heddle_vm.h"

static void note_fault(struct heddle_queue *queue)
{
	struct heddle_ring_fault report;

	if (queue->error || !heddle_queue_is_long_running(queue) ||
	    !heddle_ring_take_fault(&queue->ring, &report))
		return;

	queue->fault = (struct heddle_queue_fault){
		.state = HEDDLE_FAULT_REPORTED,
		.report = report,
		.index = queue->index,
		.serial = ++queue->hdev->fault_serial,
		.may_mirror = queue->flags & DRM_HEDDLE_QUEUE_SYSTEM_SVM,
	};
	heddle_pager_kick(queue->file);
}

/* Acts on all that the firmware has written in the rings. Any context may call this. */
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
		note_fault(queue);
	}
	heddle_jobs_feed(hdev);
	spin_unlock_irqrestore(&hdev->job_lock, flags);
}

/* Tells the firmware of a queue, whose ring must be new. */
int heddle_queue_announce(struct heddle_queue *queue)
{
	struct heddle_device *hdev = queue->hdev;
	int err;

	lockdep_assert_held(&hdev->fw_lock);

	queue->is_suspended = false;
	queue->watch = (struct heddle_watch){};
	heddle_usage_begin(queue);
	err = heddle_hw_queue_create(&hdev->hw, queue->index, queue->ring_dma,
				     heddle_vm_root_table(queue->file->vm), queue->priority);
	if (!err && heddle_queue_is_long_running(queue) && heddle_can_preempt(hdev))
		err = heddle_hw_faults_enable(&hdev->hw, queue->index);

	return err;
}

/* Fails the jobs on one ring, and leaves the other queues be. It may end in a recovery. */
void heddle_queue_reset(struct heddle_queue *queue, int error)
{
	struct heddle_device *hdev = queue->hdev;
	int err;

	if (hdev->error || hdev->outages)
		return;

	scoped_guard(spinlock_irq, &hdev->job_lock)
		queue->is_resetting = true;

	err = heddle_hw_queue_destroy(&hdev->hw, queue->index);
	if (!err) {
		heddle_usage_collect(queue);
		scoped_guard(spinlock_irq, &hdev->job_lock) {
			heddle_jobs_reap(queue);
			heddle_jobs_fail_ring(queue, error, error);
		}
		err = heddle_queue_announce(queue);
	}
	if (err)
		heddle_recover(hdev, "the firmware did not reset a queue");

	spin_lock_irq(&hdev->job_lock);
	queue->is_resetting = false;
	heddle_jobs_feed(hdev);
	spin_unlock_irq(&hdev->job_lock);
}

/* For when there is no memory to make the file's address space valid again. */
void heddle_queues_fail_long_running(struct heddle_file *file, int error)
{
	struct heddle_device *hdev = file->hdev;
	struct heddle_queue *queue;

	heddle_lock_firmware(hdev);
	list_for_each_entry(queue, &file->long_running, file_link) {
		scoped_guard(spinlock_irq, &hdev->job_lock)
			heddle_jobs_fail_waiting(queue, error);
		heddle_queue_reset(queue, error);
	}
	mutex_unlock(&hdev->fw_lock);
}

/* An empty ring needs no request: nothing is put on it while its queue may not run. */
static bool should_be_suspended(struct heddle_queue *queue)
{
	bool result;

	spin_lock_irq(&queue->hdev->job_lock);
	result = heddle_queue_is_long_running(queue) && heddle_ring_pending(&queue->ring) &&
		 (!queue->file->may_run || queue->hdev->is_sleepy);
	spin_unlock_irq(&queue->hdev->job_lock);
	return result;
}

/* Suspends the queues that may not run, and resumes those that may. */
void heddle_queues_update(struct heddle_device *hdev)
{
	struct heddle_queue *queue;

	lockdep_assert_held(&hdev->fw_lock);

	list_for_each_entry(queue, &hdev->queues, link) {
		bool suspend = should_be_suspended(queue);
		int err;

		if (hdev->error || hdev->outages || suspend == queue->is_suspended)
			continue;

		/* Older firmware can only drop a queue's jobs. */
		if (!heddle_can_preempt(hdev)) {
			heddle_queue_reset(queue, -EIO);
			continue;
		}

		queue->is_suspended = suspend;
		err = suspend ? heddle_hw_queue_suspend(&hdev->hw, queue->index) :
				heddle_hw_queue_resume(&hdev->hw, queue->index);
		if (err)
			heddle_recover(hdev, "the firmware did not suspend or resume a queue");
	}
}

/* Says whether the queue's job was still parked at that fault. */
static bool clear_fault(struct heddle_queue *queue, const struct heddle_queue_fault *fault)
{
	bool is_parked;

	spin_lock_irq(&queue->hdev->job_lock);
	is_parked = queue->fault.state == HEDDLE_FAULT_TAKEN &&
		    queue->fault.serial == fault->serial;
	if (is_parked)
		queue->fault.state = HEDDLE_FAULT_NONE;
	spin_unlock_irq(&queue->hdev->job_lock);
	return is_parked;
}

/* The queue may have been destroyed or reset while the fault was being repaired. */
void heddle_queue_resolve_fault(struct heddle_device *hdev, const struct heddle_queue_fault *fault,
				bool repaired)
{
	struct heddle_queue *queue;

	heddle_lock_firmware(hdev);
	list_for_each_entry(queue, &hdev->queues, link) {
		if (clear_fault(queue, fault) &&
		    heddle_hw_fault_resolve(&hdev->hw, queue->index, fault->report.number,
					    repaired))
			heddle_recover(hdev, "the firmware did not take the answer to a fault");
	}
	mutex_unlock(&hdev->fw_lock);
}
