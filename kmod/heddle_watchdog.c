// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The watchdog, which finds a job or a card that has stopped.
 *
 * A job is hung only if its queue's heartbeat stands still. That beats while an
 * engine works on the job, and while the job waits for an engine that works. So
 * a long-running kernel may run for ever, and it is for its owner to end it. That
 * harms nobody else: engines share their time, and it can be preempted. An ordinary
 * job also has a deadline, which its scheduler keeps: see heddle_sched.c. But that
 * starts its timer anew for each job that it runs, so the deadline is checked here too.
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
#include "heddle_file.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_trace.h"
#include "heddle_watchdog.h"

#define WATCHDOG_PERIOD		(HZ / 2)
#define LONGEST_STEP_US		USEC_PER_SEC

unsigned int heddle_progress_timeout_ms = 60 * MSEC_PER_SEC;
module_param_named(progress_timeout_ms, heddle_progress_timeout_ms, uint, 0644);
MODULE_PARM_DESC(progress_timeout_ms,
		 "Abort a job whose engine has stood still for this long (default 60000, 0 = never)");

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

bool heddle_watch_update(struct heddle_watch *watch, const struct heddle_sighting *seen)
{
	unsigned int timeout_ms = READ_ONCE(heddle_progress_timeout_ms);
	u32 step_us = min_t(u64, seen->elapsed_us, LONGEST_STEP_US);

	if (!watch->active || seen->job != watch->job) {
		*watch = (struct heddle_watch){ .active = true, .job = seen->job };
		step_us = 0;
	}
	watch->silent_us = seen->heartbeat == watch->heartbeat ? watch->silent_us + step_us : 0;
	watch->heartbeat = seen->heartbeat;
	watch->age_us += step_us;

	return timeout_ms && watch->silent_us > (u64)timeout_ms * USEC_PER_MSEC;
}

void heddle_abort_job(struct heddle_queue *queue, u64 job, const char *offence)
{
	struct heddle_device *hdev = queue->hdev;
	u64 oldest;
	int err;

	dev_notice_ratelimited(hdev->drm.dev, "%s; aborting job %llu of queue %u, for %s[%d]\n",
			       offence, job, queue->index, queue->file->process, queue->file->pid);
	trace_heddle_recovery(hdev, "abort", offence);
	hdev->recoveries.aborts++;
	queue->watch = (struct heddle_watch){ .active = true, .guilty = true, .job = job };
	heddle_dump_capture(hdev, offence);

	err = heddle_hw_job_abort(&hdev->hw, queue->index, job);
	heddle_queues_reap(hdev);
	if (err || (oldest_on_ring(queue, &oldest) && oldest == job))
		heddle_recover(hdev, "the firmware did not abort a job");
}

/* Whether it is the driver that holds the job up. */
static bool is_parked(struct heddle_queue *queue)
{
	bool result;

	spin_lock_irq(&queue->hdev->job_lock);
	result = queue->is_suspended || queue->fault.state != HEDDLE_FAULT_NONE;
	spin_unlock_irq(&queue->hdev->job_lock);
	return result;
}

static void check_queue(struct heddle_queue *queue, u64 elapsed_us)
{
	struct heddle_sighting seen = { .elapsed_us = elapsed_us };
	bool is_busy = oldest_on_ring(queue, &seen.job);

	if (is_busy)
		heddle_watchdog_arm(queue->hdev);
	if (!is_busy || is_parked(queue)) {
		queue->watch.active = false;
		return;
	}

	seen.heartbeat = heddle_read(queue->hdev, HEDDLE_REG_HEARTBEAT(queue->index));
	if (heddle_watch_update(&queue->watch, &seen))
		heddle_abort_job(queue, seen.job, "a job makes no progress");
	else if (queue->timeout_ms && queue->watch.age_us > (u64)queue->timeout_ms * USEC_PER_MSEC)
		heddle_abort_job(queue, seen.job, HEDDLE_PAST_DEADLINE);
}

static void check_card(struct heddle_device *hdev)
{
	ktime_t now = ktime_get();
	u64 elapsed_us = ktime_us_delta(now, hdev->watched_at);
	struct heddle_queue *queue;

	hdev->watched_at = now;

	/* In case an interrupt was lost. */
	heddle_queues_reap(hdev);

	if (heddle_read(hdev, HEDDLE_REG_FW_STATE) != HEDDLE_FW_READY)
		heddle_recover(hdev, "the firmware is not running");
	else if (READ_ONCE(hdev->ring_corrupt))
		heddle_recover(hdev, "the firmware corrupted a ring");

	list_for_each_entry(queue, &hdev->queues, link) {
		if (hdev->error || hdev->outages)
			return;

		check_queue(queue, elapsed_us);
	}
}

static void watchdog_work(struct work_struct *work)
{
	struct heddle_device *hdev = container_of(work, struct heddle_device, watchdog.work);
	bool cookie = dma_fence_begin_signalling();

	scoped_guard(mutex, &hdev->fw_lock) {
		if (!hdev->error && !hdev->outages)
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
