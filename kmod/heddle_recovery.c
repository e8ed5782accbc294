// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The watchdog, and what is done about a job or a card that has stopped.
 *
 * A job may run for as long as it finishes work-groups or copy chunks. No fence
 * is needed to reclaim memory, since buffers are never evicted, so only the
 * job's owner is kept waiting. Once a file shares syncobjs with the outside,
 * anyone may depend on its fences, and its jobs have a hard deadline as well.
 *
 * Each step is taken only if the one before it fails: abort the job, reload the
 * firmware, give the card up. All of it runs on the way to signalling fences,
 * and so may not allocate.
 */
#include <drm/drm_print.h>
#include <linux/devm-helpers.h>
#include <linux/moduleparam.h>
#include <linux/pci.h>

#include "heddle_device.h"
#include "heddle_job.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"

#define WATCHDOG_PERIOD		(HZ / 2)

static unsigned int progress_timeout_ms = 60 * MSEC_PER_SEC;
module_param(progress_timeout_ms, uint, 0644);
MODULE_PARM_DESC(progress_timeout_ms,
		 "Abort a job that makes no progress for this long (default 60000, 0 = never)");

static unsigned int shared_timeout_ms = 600 * MSEC_PER_SEC;
module_param(shared_timeout_ms, uint, 0644);
MODULE_PARM_DESC(shared_timeout_ms,
		 "Abort a job whose fence may be exported after this long (default 600000, 0 = never)");

/* A card that will not stop is at least kept from host memory. */
static void give_up(struct heddle_device *hdev, int error)
{
	struct heddle_queue *queue;

	pci_clear_master(to_pci_dev(hdev->drm.dev));
	hdev->error = error;

	spin_lock_irq(&hdev->job_lock);
	list_for_each_entry(queue, &hdev->queues, link) {
		heddle_jobs_reap(queue);
		heddle_jobs_fail_all(queue, error);
	}
	spin_unlock_irq(&hdev->job_lock);
}

/* Stops the card for good, and fails every job with -ENODEV. It may be called again. */
void heddle_shut_down(struct heddle_device *hdev)
{
	guard(mutex)(&hdev->fw_lock);

	if (hdev->error)
		return;
	if (heddle_hw_stop(&hdev->hw))
		drm_warn(&hdev->drm, "the card does not stop\n");

	give_up(hdev, -ENODEV);
}

static void clear_rings(struct heddle_device *hdev, struct heddle_queue *guilty)
{
	struct heddle_queue *queue;

	spin_lock_irq(&hdev->job_lock);
	list_for_each_entry(queue, &hdev->queues, link) {
		bool hung;

		heddle_jobs_reap(queue);
		hung = queue == guilty && queue->ring.reaped == queue->watch.job;
		heddle_jobs_fail_ring(queue, hung ? -ETIMEDOUT : -EIO, -EIO);
		queue->watch.active = false;
	}
	hdev->ring_corrupt = false;
	spin_unlock_irq(&hdev->job_lock);
}

static int reload_firmware(struct heddle_device *hdev, struct heddle_queue *guilty)
{
	struct heddle_queue *queue;
	int err;

	err = heddle_hw_stop(&hdev->hw);
	if (err)
		return err;

	clear_rings(hdev, guilty);

	err = heddle_hw_boot(&hdev->hw, &hdev->firmware);
	if (err)
		return err;

	list_for_each_entry(queue, &hdev->queues, link) {
		err = heddle_queue_announce(queue);
		if (err)
			return err;
	}
	return 0;
}

/**
 * heddle_recover() - replaces firmware that can no longer be trusted
 * @hdev: the card
 * @reason: for the log
 * @guilty: the queue whose watched job hung, or NULL
 *
 * Jobs that were on a ring fail. Buffers, address spaces, queues and the jobs
 * that had not reached a ring all survive. If even this fails, hdev->error is set.
 */
void heddle_recover(struct heddle_device *hdev, const char *reason, struct heddle_queue *guilty)
{
	struct heddle_queue *queue;
	bool cookie;
	int err;

	lockdep_assert_held(&hdev->fw_lock);

	if (hdev->error)
		return;

	cookie = dma_fence_begin_signalling();
	drm_warn(&hdev->drm, "%s (state %llu, crash at %#llx); reloading the firmware\n", reason,
		 heddle_read(hdev, HEDDLE_REG_FW_STATE), heddle_read(hdev, HEDDLE_REG_FW_CRASH_PC));

	list_for_each_entry(queue, &hdev->queues, link)
		drm_sched_wqueue_stop(&queue->sched);

	err = reload_firmware(hdev, guilty);
	if (err) {
		drm_err(&hdev->drm, "recovery failed (%pe); giving the card up\n", ERR_PTR(err));
		give_up(hdev, -EIO);
	}

	list_for_each_entry(queue, &hdev->queues, link)
		drm_sched_wqueue_start(&queue->sched);

	dma_fence_end_signalling(cookie);
}

/* Gives the number of the oldest job on the ring, if there is one. */
static bool oldest_on_ring(struct heddle_queue *queue, u64 *job)
{
	bool pending;

	spin_lock_irq(&queue->hdev->job_lock);
	*job = queue->ring.reaped;
	pending = heddle_ring_pending(&queue->ring);
	spin_unlock_irq(&queue->hdev->job_lock);

	return pending;
}

static void observe(struct heddle_queue *queue)
{
	struct heddle_watch *watch = &queue->watch;
	bool was_active = watch->active;
	u64 job, progress;

	watch->active = oldest_on_ring(queue, &job);
	if (!watch->active)
		return;

	progress = heddle_read(queue->hdev, HEDDLE_REG_PROGRESS(queue->index));
	if (!was_active || job != watch->job) {
		watch->job_since = jiffies;
		watch->progress_since = jiffies;
	} else if (progress != watch->progress) {
		watch->progress_since = jiffies;
	}
	watch->job = job;
	watch->progress = progress;
}

static bool has_expired(unsigned long since, unsigned int timeout_ms)
{
	return timeout_ms && time_is_before_jiffies(since + msecs_to_jiffies(timeout_ms));
}

/* Why the watched job must end, or NULL. */
static const char *find_offence(const struct heddle_queue *queue)
{
	const struct heddle_watch *watch = &queue->watch;

	if (!watch->active)
		return NULL;
	if (has_expired(watch->progress_since, READ_ONCE(progress_timeout_ms)))
		return "makes no progress";
	if (READ_ONCE(queue->file->shares_fences) &&
	    has_expired(watch->job_since, READ_ONCE(shared_timeout_ms)))
		return "is past the deadline for shared fences";

	return NULL;
}

static void abort_job(struct heddle_queue *queue, const char *offence)
{
	struct heddle_device *hdev = queue->hdev;
	u64 oldest;
	int err;

	dev_notice_ratelimited(hdev->drm.dev, "job %llu of queue %u %s; aborting it\n",
			       queue->watch.job, queue->index, offence);

	err = heddle_hw_job_abort(&hdev->hw, queue->index, queue->watch.job);
	heddle_queues_reap(hdev);
	if (err || (oldest_on_ring(queue, &oldest) && oldest == queue->watch.job))
		heddle_recover(hdev, "the firmware did not abort a job", queue);
}

static void check_card(struct heddle_device *hdev)
{
	struct heddle_queue *queue;

	/* In case an interrupt was lost. */
	heddle_queues_reap(hdev);

	if (heddle_read(hdev, HEDDLE_REG_FW_STATE) != HEDDLE_FW_READY)
		heddle_recover(hdev, "the firmware is not running", NULL);
	else if (READ_ONCE(hdev->ring_corrupt))
		heddle_recover(hdev, "the firmware corrupted a ring", NULL);

	list_for_each_entry(queue, &hdev->queues, link) {
		const char *offence;

		observe(queue);
		if (queue->watch.active)
			heddle_watchdog_arm(hdev);

		offence = find_offence(queue);
		if (offence)
			abort_job(queue, offence);
	}
}

static void watchdog_work(struct work_struct *work)
{
	struct heddle_device *hdev = container_of(work, struct heddle_device, watchdog.work);
	bool cookie = dma_fence_begin_signalling();

	scoped_guard(mutex, &hdev->fw_lock) {
		if (!hdev->error)
			check_card(hdev);
	}
	dma_fence_end_signalling(cookie);
}

void heddle_watchdog_arm(struct heddle_device *hdev)
{
	queue_delayed_work(hdev->wq, &hdev->watchdog, WATCHDOG_PERIOD);
}

void heddle_watchdog_kick(struct heddle_device *hdev)
{
	mod_delayed_work(hdev->wq, &hdev->watchdog, 0);
}

int heddle_watchdog_init(struct heddle_device *hdev)
{
	return devm_delayed_work_autocancel(hdev->drm.dev, &hdev->watchdog, watchdog_work);
}
