// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The way to the card's BARs, which may vanish for a while or for good.
 *
 * During a reset or in D3hot they decode nothing, and a write would be lost. So
 * whoever uses them does so within heddle_access_begin(), or under fw_lock with
 * no outage, or is part of the recovery. Fences may wait for an outage to end,
 * and that waits for these sections, so nothing allocates within one.
 */
#include <drm/drm_drv.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/pci.h>

#include "heddle_access.h"
#include "heddle_device.h"

#define FIRST_POLL_NS		20000
#define LONGEST_POLL_NS		2000000

/* A poll that took longer than this was held up with the whole machine, and the card too. */
#define LONGEST_COUNTED_NS	(100 * NSEC_PER_MSEC)

/* Generous, since the card may be emulated on a busy machine. */
static unsigned int request_timeout_ms = 20 * MSEC_PER_SEC;
module_param(request_timeout_ms, uint, 0644);
MODULE_PARM_DESC(request_timeout_ms,
		 "Count the card as hung if a request takes this long (default 20000)");

/* Like the bus, this reads all ones from a card that is gone. */
u64 heddle_read(struct heddle_device *hdev, u32 reg)
{
	u64 value = U64_MAX;
	int cookie;

	if (drm_dev_enter(&hdev->drm, &cookie)) {
		value = readq(hdev->regs + reg);
		drm_dev_exit(cookie);
	}
	return value;
}

void heddle_write(struct heddle_device *hdev, u32 reg, u64 value)
{
	int cookie;

	if (drm_dev_enter(&hdev->drm, &cookie)) {
		writeq(value, hdev->regs + reg);
		drm_dev_exit(cookie);
	}
}

static struct heddle_device *hw_to_device(struct heddle_hw *hw)
{
	return container_of(hw, struct heddle_device, hw);
}

static u64 hw_read(struct heddle_hw *hw, u32 reg)
{
	return heddle_read(hw_to_device(hw), reg);
}

static void hw_write(struct heddle_hw *hw, u32 reg, u64 value)
{
	/* Drains page-table entries from the write-combining buffers. */
	wmb();
	heddle_write(hw_to_device(hw), reg, value);
}

/* The bus knows of a surprise removal before the driver is unbound. */
bool heddle_is_gone(struct heddle_device *hdev)
{
	return drm_dev_is_unplugged(&hdev->drm) ||
	       !pci_device_is_present(to_pci_dev(hdev->drm.dev));
}

/* The firmware interrupts, but the flush and the scrubber must be polled. */
static int hw_wait(struct heddle_hw *hw, bool (*done)(struct heddle_hw *hw))
{
	struct heddle_device *hdev = hw_to_device(hw);
	s64 left_ns = (s64)READ_ONCE(request_timeout_ms) * NSEC_PER_MSEC;
	unsigned int poll_ns = FIRST_POLL_NS;
	u64 last_ns = ktime_get_ns();

	while (wait_event_hrtimeout(hdev->fw_wait, done(hw), ns_to_ktime(poll_ns))) {
		u64 now_ns = ktime_get_ns();

		if (heddle_is_gone(hdev))
			return -ENODEV;

		left_ns -= min_t(u64, now_ns - last_ns, LONGEST_COUNTED_NS);
		last_ns = now_ns;
		if (left_ns < 0)
			return done(hw) ? 0 : -ETIMEDOUT;

		poll_ns = min(2 * poll_ns, LONGEST_POLL_NS);
	}
	return 0;
}

static void hw_begin(struct heddle_hw *hw)
{
	heddle_access_begin(hw_to_device(hw));
}

static void hw_end(struct heddle_hw *hw)
{
	heddle_access_end(hw_to_device(hw));
}

const struct heddle_hw_ops heddle_hw_ops = {
	.read = hw_read,
	.write = hw_write,
	.wait = hw_wait,
	.begin = hw_begin,
	.end = hw_end,
};

void heddle_wait_online(struct heddle_device *hdev)
{
	wait_event(hdev->online_wait, !READ_ONCE(hdev->outages));
}

/* Takes fw_lock at a moment when there is no outage. */
void heddle_lock_firmware(struct heddle_device *hdev)
{
	mutex_lock(&hdev->fw_lock);
	while (hdev->outages) {
		mutex_unlock(&hdev->fw_lock);
		heddle_wait_online(hdev);
		mutex_lock(&hdev->fw_lock);
	}
}

bool heddle_access_try(struct heddle_device *hdev)
{
	down_read(&hdev->access_lock);
	if (!READ_ONCE(hdev->outages))
		return true;

	up_read(&hdev->access_lock);
	return false;
}

void heddle_access_begin(struct heddle_device *hdev)
{
	while (!heddle_access_try(hdev))
		heddle_wait_online(hdev);
}

void heddle_access_end(struct heddle_device *hdev)
{
	up_read(&hdev->access_lock);
}

/* Once an outage is declared: waits for the last access, and makes user space's next fault. */
void heddle_access_revoke(struct heddle_device *hdev)
{
	down_write(&hdev->access_lock);
	up_write(&hdev->access_lock);
	unmap_mapping_range(hdev->drm.anon_inode->i_mapping, 0, 0, true);
}
