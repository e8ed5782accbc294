// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The watchdog, which finds a job or a card that has stopped.
 *
 * A job is hung only if its queue's heartbeat stands still. That beats while an
 * engine works on the job, and while the job waits for an engine that works. So
 * a kernel may run for ever, and it is for its owner to end it. That harms
 * nobody else: engines share their time, and no fence is needed to reclaim
 * memory, since buffers are never evicted.
 *
 * A fence that has left its file is another matter, for Linux requires it to
 * signal in bounded time. Its job has a deadline: see heddle_share.c.
 *
 * Time is added up from look to look. When a host is suspended, the clock jumps
 * though the card has had no chance to run, so one step counts only so far.
 */
#include <drm/drm_print.h>
#include <linux/devm-helpers.h>
#include <linux/moduleparam.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_dump.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_share.h"
#include "heddle_trace.h"
#include "heddle_watchdog.h"

#define WATCHDOG_PERIOD		(HZ / 2)
#define LONGEST_STEP_US		USEC_PER_SEC

unsigned int heddle_progress_timeout_ms = 60 * MSEC_PER_SEC;
module_param_named(progress_timeout_ms, heddle_progress_timeout_ms, uint, 0644);
MODULE_PARM_DESC(progress_timeout_ms,
		 "Abort a job whose engine has stood still for this long (default 60000, 0 = never)");

unsigned int heddle_shared_timeout_ms = 600 * MSEC_PER_SEC;
module_param_named(shared_timeout_ms, heddle_shared_timeout_ms, uint, 0644);
MODULE_PARM_DESC(shared_timeout_ms,
		 "Abort a job that others may wait for once it has run this long (default 600000, 0 = never)");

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

static bool has_expired(u64 spent_us, unsigned int timeout_ms)
{
	return timeout_ms && spent_us > (u64)timeout_ms * USEC_PER_MSEC;
}

const char *heddle_watch_update(struct heddle_watch *watch, const struct heddle_sighting *seen)
{
	u32 step_us = min_t(u64, seen->elapsed_us, LONGEST_STEP_US);

	if (!watch->active || seen->job != watch->job) {
		*watch = (struct heddle_watch){ .active = true, .job = seen->job };
		step_us = 0;
	}
	watch->silent_us = seen->heartbeat == watch->heartbeat ? watch->silent_us + step_us : 0;
	watch->heartbeat = seen->heartbeat;
	/* Not for the others' turns. Queues are limited, so the wait is still bounded. */
	if (seen->shared)
		watch->shared_us += step_us / seen->busy_queues;

	if (has_expired(watch->silent_us, READ_ONCE(heddle_progress_timeout_ms)))
		return "a job makes no progress";
	if (has_expired(watch->shared_us, READ_ONCE(heddle_shared_timeout_ms)))
		return "a job is past the deadline for shared fences";

	return NULL;
}

static unsigned int count_busy_queues(struct heddle_device *hdev)
{
	struct heddle_queue *queue;
	unsigned int count = 0;
	u64 job;

	list_for_each_entry(queue, &hdev->queues, link)
		count += oldest_on_ring(queue, &job);

	return count;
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

/* @seen has what holds for the whole card. */
static void check_queue(struct heddle_queue *queue, struct heddle_sighting seen)
{
	const char *offence;

	seen.shared = heddle_share_follow(queue);
	if (!oldest_on_ring(queue, &seen.job)) {
		queue->watch.active = false;
		return;
	}
	heddle_watchdog_arm(queue->hdev);

	seen.heartbeat = heddle_read(queue->hdev, HEDDLE_REG_HEARTBEAT(queue->index));
	offence = heddle_watch_update(&queue->watch, &seen);
	if (offence)
		abort_job(queue, offence);
}

static void check_card(struct heddle_device *hdev)
{
	ktime_t now = ktime_get();
	struct heddle_sighting seen = { .elapsed_us = ktime_us_delta(now, hdev->watched_at) };
	struct heddle_queue *queue;

	hdev->watched_at = now;

	/* In case an interrupt was lost. */
	heddle_queues_reap(hdev);

	if (heddle_read(hdev, HEDDLE_REG_FW_STATE) != HEDDLE_FW_READY)
		heddle_recover(hdev, "the firmware is not running");
	else if (READ_ONCE(hdev->ring_corrupt))
		heddle_recover(hdev, "the firmware corrupted a ring");

	/* A job may reach its ring after the count. */
	seen.busy_queues = max(count_busy_queues(hdev), 1U);
	list_for_each_entry(queue, &hdev->queues, link) {
		if (hdev->error || hdev->outages)
			return;

		check_queue(queue, seen);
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
