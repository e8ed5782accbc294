/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_FILE_H
#define HEDDLE_FILE_H

#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "uapi/heddle_regs.h"

struct dma_fence;
struct drm_device;
struct drm_file;

/**
 * struct heddle_file - one open file
 */
struct heddle_file {
	/** @hdev: the card */
	struct heddle_device *hdev;
	/** @tenant: it, as the owner of its buffers */
	struct heddle_tenant *tenant;
	/** @vm: its address space */
	struct heddle_vm *vm;
	/** @lock: guards @queues and @events, and is held while a job is pushed */
	struct mutex lock;
	/** @queues: its queues, by id */
	struct xarray queues;
	/** @events: a reference to the struct heddle_exec_job that each stands for */
	struct xarray events;

	/** @long_running: those of its queues, changed under both fw_lock and job_lock */
	struct list_head long_running;
	/** @preempt_fence: under job_lock: the latest, or NULL; see heddle_preempt.c */
	struct dma_fence *preempt_fence;
	/** @may_run: under job_lock: that fence stands guard, so long-running jobs may run */
	bool may_run;
	/** @preempt_work: stops them, and signals the fence */
	struct work_struct preempt_work;
	/** @pager_work: does all that they need from memory; see heddle_pager.c */
	struct work_struct pager_work;
	/** @spent_uses: under job_lock: struct heddle_uses of jobs that ended before their turn */
	struct list_head spent_uses;
	/** @unplaced: under job_lock: how many jobs still wait for their buffers to move */
	unsigned int unplaced;

	/** @pid: the process that opened it, for reports */
	pid_t pid;
	/** @process: that process's name */
	char process[TASK_COMM_LEN];
	/** @busy_ns: under fw_lock: how long each engine has worked for it */
	u64 busy_ns[HEDDLE_ENGINE_COUNT];
};

/* For struct drm_driver. */
int heddle_file_open(struct drm_device *drm, struct drm_file *file);
void heddle_file_close(struct drm_device *drm, struct drm_file *file);

#endif
