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
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <linux/pm_runtime.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_sleep.h"

#define GRACE	(5 * HZ)

static void free_backup(struct heddle_backup *backup)
{
	heddle_pages_free(&backup->host);
	heddle_spans_fini(&backup->vram);
	kvfree(backup->pages);
	*backup = (struct heddle_backup){};
}

static int alloc_backup(struct heddle_device *hdev)
{
	struct heddle_backup *backup = &hdev->backup;
	unsigned long count;
	int err;

	free_backup(backup);
	err = heddle_vram_get_used(&hdev->vram, &backup->vram);
	count = heddle_spans_size(&backup->vram) >> PAGE_SHIFT;
	if (err || !count)
		return err;

	backup->pages = kvcalloc(count, sizeof(*backup->pages), GFP_KERNEL);
	err = backup->pages ? heddle_pages_alloc(&backup->host, hdev, backup->pages, count, false) :
			      -ENOMEM;
	if (err) {
		drm_err(&hdev->drm, "no room for a copy of %lu KiB of VRAM\n", count * 4);
		free_backup(backup);
	}
	return err;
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
	guard(spinlock_irq)(&queue->hdev->job_lock);
	return !heddle_queue_is_long_running(queue) && heddle_ring_pending(&queue->ring);
}

static bool ordinary_rings_are_empty(struct heddle_device *hdev)
{
	struct heddle_queue *queue;

	heddle_queues_reap(hdev);
	list_for_each_entry(queue, &hdev->queues, link) {
		if (holds_ordinary_job(queue))
			return false;
	}
	return true;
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

	guard(mutex)(&hdev->fw_lock);

	set_sleepy(hdev, true);
	wait_event_timeout(hdev->fw_wait, ordinary_rings_are_empty(hdev), GRACE);
	list_for_each_entry(queue, &hdev->queues, link) {
		if (holds_ordinary_job(queue))
			heddle_queue_reset(queue, -EIO);
	}
	return 0;
}

static void complete_sleep(struct device *dev)
{
	struct heddle_device *hdev = dev_get_drvdata(dev);
	bool is_needed;

	scoped_guard(mutex, &hdev->fw_lock) {
		set_sleepy(hdev, false);
		is_needed = hdev->backup.is_due;
	}
	heddle_queues_reap(hdev);

	/* If the card needs a reset first, the copy stays until the next sleep. */
	if (!is_needed)
		free_backup(&hdev->backup);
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

static void release_backup(struct drm_device *drm, void *backup)
{
	free_backup(backup);
}

int heddle_sleep_init(struct heddle_device *hdev)
{
	return drmm_add_action_or_reset(&hdev->drm, release_backup, &hdev->backup);
}
