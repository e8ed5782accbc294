/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_DEVICE_H
#define HEDDLE_DEVICE_H

#include <drm/drm_device.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "core/heddle_hw.h"
#include "heddle_vram.h"
#include "uapi/heddle_accel.h"

struct heddle_dump;
struct heddle_queue;
struct heddle_vm;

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
 * Locks nest in this order: a file's or an address space's lock, then
 * @access_lock or @fw_lock, then @job_lock. Fences may wait on those three, so
 * nothing allocates under them.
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
	/** @info: the part of DRM_IOCTL_HEDDLE_GET_INFO's answer that never changes */
	struct drm_heddle_get_info info;
	/** @firmware: kept in memory, since recovery may not read a file */
	struct heddle_fw_image firmware;
	/** @fw_wait: woken by either interrupt */
	wait_queue_head_t fw_wait;
	/** @wq: runs the schedulers, @watchdog and @reset_work */
	struct workqueue_struct *wq;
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
	/** @dma_lock: guards @dma_list; only reservation locks and @job_lock nest in it */
	struct mutex dma_lock;
	/** @dma_list: every struct heddle_dma */
	struct list_head dma_list;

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
	/** @ring_corrupt: under @job_lock: the firmware wrote an impossible counter */
	bool ring_corrupt;
	/** @recoveries: under @fw_lock */
	struct heddle_recoveries recoveries;
	/** @busy_ns: under @fw_lock: how long each engine has worked */
	u64 busy_ns[HEDDLE_ENGINE_COUNT];
};

/**
 * struct heddle_file - one open file
 */
struct heddle_file {
	/** @vm: its address space */
	struct heddle_vm *vm;
	/** @lock: guards @queues, and is held while a job is pushed to one */
	struct mutex lock;
	/** @queues: its queues, by id */
	struct xarray queues;
	/** @shares_syncobjs: a syncobj has entered or left it, so any fence may leave too */
	bool shares_syncobjs;
	/** @pid: the process that opened it, for reports */
	pid_t pid;
	/** @process: that process's name */
	char process[TASK_COMM_LEN];
	/** @busy_ns: under fw_lock: how long each engine has worked for it */
	u64 busy_ns[HEDDLE_ENGINE_COUNT];
};

static inline struct heddle_device *to_heddle_device(struct drm_device *drm)
{
	return container_of(drm, struct heddle_device, drm);
}

int heddle_device_init(struct heddle_device *hdev);

#endif
