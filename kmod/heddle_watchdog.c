// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The watchdog, which finds a job or a card that has stopped.
 *
 * A job may run for as long as it finishes work-groups or copy chunks. No fence
 * is needed to reclaim memory, since buffers are never evicted, so only the
 * job's owner is kept waiting. Once a file shares syncobjs with the outside,
 * anyone may depend on its fences, and its jobs have a hard deadline as well.
 */
#include <drm/drm_print.h>
#include <linux/devm-helpers.h>
#include <linux/moduleparam.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_dump.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_trace.h"
#include "heddle_watchdog.h"

#define WATCHDOG_PERIOD		(HZ / 2)

unsigned int heddle_progress_timeout_ms = 60 * MSEC_PER_SEC;
module_param_named(progress_timeout_ms, heddle_progress_timeout_ms, uint, 0644);
MODULE_PARM_DESC(progress_timeout_ms,
		 "Abort a job that makes no progress for this long (default 60000, 0 = never)");

static unsigned int shared_timeout_ms = 600 * MSEC_PER_SEC;
module_param(shared_timeout_ms, uint, 0644);
MODULE_PARM_DESC(shared_timeout_ms,
		 "Abort a job whose fence may be exported after this long (default 600000, 0 = never)");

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
		watch->guilty = false;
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
	if (has_expired(watch->progress_since, READ_ONCE(heddle_progress_timeout_ms)))
		return "a job makes no progress";
	if (READ_ONCE(queue->file->shares_fences) &&
	    has_expired(watch->job_since, READ_ONCE(shared_timeout_ms)))
		return "a job is past the deadline for shared fences";

	return NULL;
}

static void abort_job(struct heddle_queue *queue, const char *offence)
{
	struct heddle_device *hdev = queue->hdev;
	u64 oldest;
	int err;

	dev_notice_ratelimited(hdev->drm.dev, "%s; aborting job %llu of queue %u, for %s[%d]\n",
			       offence, queue->watch.job, queue->index, queue->file->process,
			       queue->file->pid);
	trace_heddle_recovery(hdev, "abort", offence);
	hdev->recoveries.aborts++;
	queue->watch.guilty = true;
	heddle_dump_capture(hdev, offence);

	err = heddle_hw_job_abort(&hdev->hw, queue->index, queue->watch.job);
	heddle_queues_reap(hdev);
	if (err || (oldest_on_ring(queue, &oldest) && oldest == queue->watch.job))
		heddle_recover(hdev, "the firmware did not abort a job");
}

static void check_card(struct heddle_device *hdev)
{
	struct heddle_queue *queue;

	/* In case an interrupt was lost. */
	heddle_queues_reap(hdev);

	if (heddle_read(hdev, HEDDLE_REG_FW_STATE) != HEDDLE_FW_READY)
		heddle_recover(hdev, "the firmware is not running");
	else if (READ_ONCE(hdev->ring_corrupt))
		heddle_recover(hdev, "the firmware corrupted a ring");

	list_for_each_entry(queue, &hdev->queues, link) {
		const char *offence;

		if (hdev->error || hdev->outages)
			return;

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

	guard(mutex)(&hdev->fw_lock);

	if (!hdev->error && !hdev->outages)
		check_card(hdev);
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
