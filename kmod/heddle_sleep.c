// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * System suspend, hibernation and runtime suspend.
 *
 *   prepare   set host memory aside, and take all jobs off the engines
 *   suspend   go offline, and copy VRAM to that memory
 *   resume    if the card has lost its state, copy it back and start it afresh
 *   complete  let jobs run again
 *
 * VRAM goes back to the same offsets, page tables included. So nothing is bound anew,
 * and nothing waits for a fence, as evicting every buffer would have to. Processes
 * and pagers are frozen meanwhile, so what is in use cannot grow.
 *
 * Long-running jobs are preempted, and go on afterwards if the card kept its power.
 * Others may be waiting for an ordinary job's fence, so that must end beforehand.
 */
#include <drm/drm_print.h>
#include <linux/pm_runtime.h>
#include <linux/suspend.h>

#include "heddle_device.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_sleep.h"

#define GRACE	(5 * HZ)

static void free_copy(struct heddle_backup *backup)
{
	heddle_pages_free(&backup->host);
	kvfree(backup->pages);
	backup->pages = NULL;
}

static void free_backup(struct heddle_backup *backup)
{
	free_copy(backup);
	heddle_spans_fini(&backup->vram);
}

/* Notes what is in use now, and sees to it that the copy has room for that. */
static int alloc_backup(struct heddle_device *hdev)
{
	struct heddle_backup *backup = &hdev->backup;
	unsigned long count;
	int err;

	heddle_spans_fini(&backup->vram);
	err = heddle_vram_get_used(&hdev->vram, &backup->vram);
	count = heddle_spans_size(&backup->vram) >> PAGE_SHIFT;
	if (err || count <= backup->host.count)
		return err;

	free_copy(backup);
	backup->pages = kvcalloc(count, sizeof(*backup->pages), GFP_KERNEL);
	err = backup->pages ? heddle_pages_alloc(&backup->host, hdev, backup->pages, count, false) :
			      -ENOMEM;
	if (err) {
		drm_err(&hdev->drm, "no room for a copy of %lu KiB of VRAM\n", count * 4);
		free_backup(backup);
	}
	return err;
}

/* If the card needs a reset before VRAM can be restored, the copy stays until the next sleep. */
static void free_spent_backup(struct heddle_device *hdev)
{
	bool is_due;

	scoped_guard(mutex, &hdev->fw_lock)
		is_due = hdev->backup.is_due;
	if (!is_due && !hdev->backup.is_hibernating)
		free_backup(&hdev->backup);
}

/* Linux sizes the image before it prepares any device, and must count the copy. */
static int notify_hibernation(struct notifier_block *block, unsigned long event, void *unused)
{
	struct heddle_device *hdev = container_of(block, struct heddle_device, backup.notifier);

	if (event == PM_HIBERNATION_PREPARE && !READ_ONCE(hdev->outages)) {
		hdev->backup.is_hibernating = true;
		/* prepare() tries again, and may then refuse. */
		alloc_backup(hdev);
	} else if (event == PM_POST_HIBERNATION) {
		hdev->backup.is_hibernating = false;
		free_spent_backup(hdev);
	}
	return NOTIFY_DONE;
}

int heddle_restore_vram(struct heddle_device *hdev)
{
	struct heddle_backup *backup = &hdev->backup;
	int err;

	if (!backup->is_due)
		return 0;

	err = heddle_mover_copy_offline(hdev, &backup->vram, &backup->host.spans);
	backup->is_due = err;
	return err;
}

static bool holds_ordinary_job(struct heddle_queue *queue)
{
	bool result;

	spin_lock_irq(&queue->hdev->job_lock);
	result = !heddle_queue_is_long_running(queue) && heddle_ring_pending(&queue->ring);
	spin_unlock_irq(&queue->hdev->job_lock);
	return result;
}

static bool ordinary_jobs_have_ended(struct heddle_device *hdev)
{
	struct heddle_queue *queue;
	bool have_ended = true;

	heddle_queues_reap(hdev);

	spin_lock_irq(&hdev->job_lock);
	list_for_each_entry(queue, &hdev->queues, link)
		have_ended &= heddle_queue_is_long_running(queue) || list_empty(&queue->jobs);
	spin_unlock_irq(&hdev->job_lock);
	return have_ended;
}

static void set_sleepy(struct heddle_device *hdev, bool is_sleepy)
{
	scoped_guard(spinlock_irq, &hdev->job_lock)
		hdev->is_sleepy = is_sleepy;
	heddle_queues_update(hdev);
}

/* Every device is prepared before any is suspended, so no job loses a peer's VRAM. */
static int prepare(struct device *dev)
{
	struct heddle_device *hdev = dev_get_drvdata(dev);
	struct heddle_queue *queue;
	int err;

	/* A reset needs the device's lock, which the caller holds. */
	if (READ_ONCE(hdev->outages) & ~HEDDLE_OUTAGE_SLEEP)
		return -EBUSY;

	err = alloc_backup(hdev);
	if (err)
		return err;

	wait_event_timeout(hdev->fw_wait, ordinary_jobs_have_ended(hdev), GRACE);

	guard(mutex)(&hdev->fw_lock);

	set_sleepy(hdev, true);
	list_for_each_entry(queue, &hdev->queues, link) {
		if (holds_ordinary_job(queue))
			heddle_queue_reset(queue, -EIO);
	}
	return 0;
}

static void complete_sleep(struct device *dev)
{
	struct heddle_device *hdev = dev_get_drvdata(dev);

	scoped_guard(mutex, &hdev->fw_lock)
		set_sleepy(hdev, false);
	heddle_queues_reap(hdev);
	free_spent_backup(hdev);
}

static int go_to_sleep(struct device *dev)
{
	heddle_go_offline(dev_get_drvdata(dev), HEDDLE_OUTAGE_SLEEP);
	return 0;
}

static int wake(struct device *dev)
{
	heddle_go_online(dev_get_drvdata(dev), HEDDLE_OUTAGE_SLEEP, true);
	return 0;
}

/* After hibernation, the firmware that runs is that of the kernel which loaded the image. */
static int restore(struct device *dev)
{
	heddle_go_online(dev_get_drvdata(dev), HEDDLE_OUTAGE_SLEEP, false);
	return 0;
}

static int save_and_sleep(struct device *dev)
{
	struct heddle_device *hdev = dev_get_drvdata(dev);
	struct heddle_backup *backup = &hdev->backup;
	int err = 0;

	go_to_sleep(dev);

	scoped_guard(mutex, &hdev->fw_lock) {
		if (!hdev->error)
			err = heddle_mover_copy_offline(hdev, &backup->host.spans, &backup->vram);
		backup->is_due = !hdev->error && !err;
	}
	if (err) {
		drm_err(&hdev->drm, "cannot save VRAM (%pe)\n", ERR_PTR(err));
		restore(dev);
	}
	return err;
}

const struct dev_pm_ops heddle_pm_ops = {
	.prepare = prepare,
	.complete = complete_sleep,
	.suspend = save_and_sleep,
	.resume = wake,
	.freeze = save_and_sleep,
	.thaw = wake,
	.poweroff = go_to_sleep,
	.restore = restore,
	RUNTIME_PM_OPS(go_to_sleep, wake, NULL)
};

static void release_backup(void *data)
{
	struct heddle_device *hdev = data;

	unregister_pm_notifier(&hdev->backup.notifier);
	free_backup(&hdev->backup);
}

int heddle_sleep_init(struct heddle_device *hdev)
{
	hdev->backup.notifier.notifier_call = notify_hibernation;
	return register_pm_notifier(&hdev->backup.notifier) ?:
	       devm_add_action_or_reset(hdev->drm.dev, release_backup, hdev);
}
