/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_DEVICE_H
#define HEDDLE_DEVICE_H

#include <drm/drm_device.h>
#include <drm/ttm/ttm_device.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "core/heddle_hw.h"
#include "heddle_compat.h"
#include "heddle_dma.h"
#include "heddle_mover.h"
#include "heddle_sleep.h"
#include "heddle_tenant.h"
#include "heddle_vram.h"
#include "uapi/heddle_accel.h"

struct heddle_dump;

/**
 * struct heddle_recoveries - how often each step of the recovery has been taken
 * @aborts: of one job
 * @reloads: of the firmware
 * @resets: of the function
 */
struct heddle_recoveries {
	unsigned int aborts;
	unsigned int reloads;
	unsigned int resets;
};

/**
 * struct heddle_device - one card. It outlives the PCI binding while files are open.
 *
 * Fences and reclaim may wait for @mirror_lock, @access_lock, @fw_lock and @job_lock,
 * so nothing allocates under them. docs/driver.md has the order of all the locks.
 */
struct heddle_device {
	/** @drm: the base object */
	struct drm_device drm;
	/** @hw: the register sequences; its accessors are safe after an unplug */
	struct heddle_hw hw;
	/** @regs: the register BAR */
	void __iomem *regs;
	/** @vram_io: the VRAM BAR, for use within drm_dev_enter() */
	void __iomem *vram_io;
	/** @vram_phys: where the CPU sees that BAR */
	phys_addr_t vram_phys;
	/** @vram: its allocator */
	struct heddle_vram vram;
	/** @mover: copies to and from it */
	struct heddle_mover mover;
	/** @ttm: knows where each buffer is, and which was used longest ago */
	struct ttm_device ttm;
	/** @vram_manager: TTM's view of @vram */
	struct ttm_resource_manager vram_manager;
	/** @host_manager: TTM's view of host memory */
	struct ttm_resource_manager host_manager;
	/** @pinned_vram: the bytes that other devices have pinned */
	atomic64_t pinned_vram;
	/** @table_count: how many page tables all files have */
	atomic_t table_count;
	/** @backup: its contents, during a system sleep */
	struct heddle_backup backup;
	/** @counters: the sum of all tenants' that there have been */
	atomic64_t counters[HEDDLE_COUNTERS];
	/** @preset: what the card stands for, which only user space understands */
	u32 preset[HEDDLE_MAX_PRESET_WORDS];
	/** @preset_size: in bytes */
	u32 preset_size;
	/** @info: the part of DRM_IOCTL_HEDDLE_GET_INFO's answer that never changes */
	struct drm_heddle_get_info info;
	/** @firmware: kept in memory, since recovery may not read a file */
	struct heddle_fw_image firmware;
	/** @fw_wait: woken by either interrupt */
	wait_queue_head_t fw_wait;
	/** @wq: runs what fences wait for: schedulers, preemptions and @watchdog */
	struct workqueue_struct *wq;
	/** @reset_wq: runs @reset_work, which those may wait for */
	struct workqueue_struct *reset_wq;
	/** @pager_wq: runs the files' pagers, and is frozen during a system sleep */
	struct workqueue_struct *pager_wq;
	/** @watchdog: pending whenever some ring holds a job */
	struct delayed_work watchdog;
	/** @watched_at: under @fw_lock: when that last looked at the card */
	ktime_t watched_at;
	/** @reset_work: resets the function, when a reload has failed */
	struct delayed_work reset_work;
	/** @dump: the state at the last hang */
	struct heddle_dump *dump;

	/** @access_lock: read-held while the BARs are in use; see heddle_access.c */
	struct rw_semaphore access_lock;
	/** @outages: changed under @fw_lock: the enum heddle_outage values that hold */
	unsigned int outages;
	/** @online_wait: woken when there are none */
	wait_queue_head_t online_wait;
	/** @dma_bufs: imports and exports. Reservations nest in its lock. */
	struct heddle_dma_list dma_bufs;
	/** @mappings: host memory that is mapped for the card. Its lock nests in reservations. */
	struct heddle_dma_list mappings;
	/** @mirror_lock: guards @ranges, and their pages; see heddle_mirror.c */
	struct mutex mirror_lock;
	/** @ranges: every struct heddle_range */
	struct list_head ranges;

	/** @flush_lock: serialises MMU flushes */
	struct mutex flush_lock;
	/** @fw_lock: serialises the mailbox and recovery */
	struct mutex fw_lock;
	/** @job_lock: guards every ring, and the state of every job */
	spinlock_t job_lock;
	/** @queues: those that the firmware knows, by index; changed under both locks above */
	struct list_head queues;
	/** @error: under @fw_lock: why the card has stopped for good, or 0 */
	int error;
	/** @is_stopped: under @job_lock: the firmware is being replaced, so rings take no jobs */
	bool is_stopped;
	/** @is_sleepy: changed under both locks: nor do they around a system sleep */
	bool is_sleepy;
	/** @fault_serial: under @job_lock: that of the latest recoverable fault */
	u64 fault_serial;
	/** @ring_corrupt: under @job_lock: the firmware wrote an impossible counter */
	bool ring_corrupt;
	/** @recoveries: under @fw_lock */
	struct heddle_recoveries recoveries;
	/** @busy_ns: under @fw_lock: how long each engine has worked */
	u64 busy_ns[HEDDLE_ENGINE_COUNT];
};

static inline struct heddle_device *to_heddle_device(struct drm_device *drm)
{
	return container_of(drm, struct heddle_device, drm);
}

/* Whether the firmware can suspend a queue, and park one at a fault. */
static inline bool heddle_can_preempt(const struct heddle_device *hdev)
{
	return lower_16_bits(hdev->firmware.version) >= 2;
}

int heddle_device_init(struct heddle_device *hdev);
/* Undoes a pm_runtime_get(). */
void heddle_let_card_sleep(struct heddle_device *hdev);

#endif
