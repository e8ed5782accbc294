// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Stopping a card and starting it again, after a failure or around an outage.
 *
 * Each step is taken only if the one before it fails: the watchdog resets a
 * queue by aborting its job; then the firmware is reloaded; then the function
 * is reset; then the card is given up. Jobs that were on a ring fail. Buffers,
 * address spaces, queues and all other jobs survive, since VRAM does.
 *
 * All of this runs on the way to signalling fences, and so may not allocate.
 */
#include <drm/drm_print.h>
#include <linux/devm-helpers.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_dump.h"
#include "heddle_mirror.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_trace.h"
#include "heddle_usage.h"

#define RESET_RETRY_DELAY	(HZ / 10)

static void stop_feeding(struct heddle_device *hdev)
{
	spin_lock_irq(&hdev->job_lock);
	hdev->is_stopped = true;
	spin_unlock_irq(&hdev->job_lock);
}

static void resume_work(struct heddle_device *hdev)
{
	WRITE_ONCE(hdev->outages, 0);
	wake_up_all(&hdev->online_wait);
	if (!hdev->error)
		heddle_watchdog_arm(hdev);

	spin_lock_irq(&hdev->job_lock);
	hdev->is_stopped = false;
	heddle_jobs_feed(hdev);
	spin_unlock_irq(&hdev->job_lock);
}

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

	/* Whoever waits for the card sees the error. */
	resume_work(hdev);
}

/* Stops the card for good, and fails every job with -ENODEV. It may be called again. */
void heddle_shut_down(struct heddle_device *hdev)
{
	guard(mutex)(&hdev->fw_lock);

	if (hdev->error)
		return;

	stop_feeding(hdev);
	if (heddle_hw_stop(&hdev->hw) == -ETIMEDOUT)
		drm_warn(&hdev->drm, "the card does not stop\n");

	give_up(hdev, -ENODEV);
}

static void clear_rings(struct heddle_device *hdev)
{
	struct heddle_queue *queue;

	spin_lock_irq(&hdev->job_lock);
	list_for_each_entry(queue, &hdev->queues, link) {
		heddle_jobs_reap(queue);
		heddle_jobs_fail_ring(queue, heddle_queue_is_guilty(queue) ? -ETIMEDOUT : -EIO,
				      -EIO);
	}
	hdev->ring_corrupt = false;
	spin_unlock_irq(&hdev->job_lock);
}

static int reload_firmware(struct heddle_device *hdev)
{
	struct heddle_queue *queue;
	int err;

	err = heddle_hw_stop(&hdev->hw);
	if (err)
		return err;

	clear_rings(hdev);

	err = heddle_restore_vram(hdev) ?: heddle_hw_boot(&hdev->hw, &hdev->firmware);
	if (err)
		return err;

	list_for_each_entry(queue, &hdev->queues, link) {
		err = heddle_queue_announce(queue);
		if (err)
			return err;
	}
	return 0;
}

static void fail_for_good(struct heddle_device *hdev, int err)
{
	if (heddle_is_gone(hdev)) {
		give_up(hdev, -ENODEV);
		return;
	}
	drm_err(&hdev->drm, "recovery failed (%pe); giving the card up\n", ERR_PTR(err));
	give_up(hdev, -EIO);
}

/* The PCI core takes locks for a reset that may not nest in fw_lock, so a worker asks for it. */
static void escalate_to_reset(struct heddle_device *hdev, int err)
{
	if (heddle_is_gone(hdev)) {
		give_up(hdev, -ENODEV);
		return;
	}
	drm_warn(&hdev->drm, "the firmware did not restart (%pe); resetting the function\n",
		 ERR_PTR(err));
	trace_heddle_recovery(hdev, "reset", "the firmware did not restart");
	hdev->recoveries.resets++;

	pci_clear_master(to_pci_dev(hdev->drm.dev));
	WRITE_ONCE(hdev->outages, HEDDLE_OUTAGE_RESET);
	queue_delayed_work(hdev->reset_wq, &hdev->reset_work, 0);
}

/**
 * heddle_recover() - replaces firmware that can no longer be trusted
 * @hdev: the card
 * @reason: for the log and the dump
 *
 * Afterwards the card works, is offline until its reset, or has hdev->error set.
 * So call heddle_wait_online() before reusing memory that it had.
 */
void heddle_recover(struct heddle_device *hdev, const char *reason)
{
	int err;

	lockdep_assert_held(&hdev->fw_lock);

	if (hdev->error || hdev->outages)
		return;
	if (heddle_is_gone(hdev)) {
		give_up(hdev, -ENODEV);
		return;
	}

	drm_warn(&hdev->drm, "%s; reloading the firmware\n", reason);
	trace_heddle_recovery(hdev, "reload", reason);
	hdev->recoveries.reloads++;
	heddle_dump_capture(hdev, reason);

	stop_feeding(hdev);
	heddle_usage_collect_all(hdev);
	err = reload_firmware(hdev);
	if (err)
		escalate_to_reset(hdev, err);
	else
		resume_work(hdev);
}

void heddle_recover_and_wait(struct heddle_device *hdev, const char *reason)
{
	scoped_guard(mutex, &hdev->fw_lock)
		heddle_recover(hdev, reason);
	heddle_wait_online(hdev);
}

static void stop_for_outage(struct heddle_device *hdev, enum heddle_outage outage)
{
	stop_feeding(hdev);
	heddle_usage_collect_all(hdev);

	/* Before a sleep the engines are idle already, and the firmware keeps preempted jobs. */
	if (outage == HEDDLE_OUTAGE_SLEEP)
		return;

	/* If it will not stop now, it will not restart either, and is then reset. */
	if (heddle_hw_stop(&hdev->hw))
		pci_clear_master(to_pci_dev(hdev->drm.dev));
}

/* Stops the card. Until heddle_go_online(), whoever needs its BARs waits. */
void heddle_go_offline(struct heddle_device *hdev, enum heddle_outage outage)
{
	scoped_guard(mutex, &hdev->fw_lock) {
		if (hdev->error)
			return;
		if (!hdev->outages)
			stop_for_outage(hdev, outage);

		WRITE_ONCE(hdev->outages, hdev->outages | outage);
	}
	heddle_access_revoke(hdev);
}

/*
 * Ends one outage, and restarts the card if that was the last. If it @may_be_intact and its
 * firmware still runs, it has kept its power, and so VRAM and its queues.
 */
void heddle_go_online(struct heddle_device *hdev, enum heddle_outage outage, bool may_be_intact)
{
	struct pci_dev *pdev = to_pci_dev(hdev->drm.dev);
	bool is_intact;
	int err;

	guard(mutex)(&hdev->mirror_lock);
	guard(mutex)(&hdev->fw_lock);

	if (hdev->outages != outage) {
		WRITE_ONCE(hdev->outages, hdev->outages & ~outage);
		return;
	}

	is_intact = may_be_intact && heddle_read(hdev, HEDDLE_REG_FW_STATE) == HEDDLE_FW_READY;
	if (is_intact)
		hdev->backup.is_due = false;

	/* Linux may have reused pages that an engine which has not stopped still points at. */
	err = is_intact ? 0 : heddle_hw_stop(&hdev->hw);
	if (!err)
		pci_set_master(pdev);
	/* A bus error leaves no time to save it, and each restore uses the saved state up. */
	pci_save_state(pdev);

	if (!err && !is_intact)
		err = reload_firmware(hdev);
	err = err ?: heddle_mirrors_catch_up(hdev);
	if (!err)
		resume_work(hdev);
	else if (outage == HEDDLE_OUTAGE_RESET)
		fail_for_good(hdev, err);
	else
		escalate_to_reset(hdev, err);
}

/* The PCI core calls back before and after the reset; see heddle_pci.c. */
static void reset_work(struct work_struct *work)
{
	struct heddle_device *hdev = container_of(work, struct heddle_device, reset_work.work);
	struct device *dev = hdev->drm.dev;
	int err;

	pm_runtime_get_sync(dev);
	/* Only a try: whoever holds the device's lock may be unbinding, and wait for this work. */
	err = pci_try_reset_function(to_pci_dev(dev));
	pm_runtime_put_autosuspend(dev);

	guard(mutex)(&hdev->fw_lock);

	if (!err || !(hdev->outages & HEDDLE_OUTAGE_RESET))
		return;
	if (err == -EAGAIN)
		queue_delayed_work(hdev->reset_wq, &hdev->reset_work, RESET_RETRY_DELAY);
	else
		fail_for_good(hdev, err);
}

int heddle_recovery_init(struct heddle_device *hdev)
{
	return devm_delayed_work_autocancel(hdev->drm.dev, &hdev->reset_work, reset_work);
}
