/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_EXEC_H
#define HEDDLE_EXEC_H

#include <linux/kref.h>
#include <linux/wait.h>

#include "heddle_job.h"

struct drm_device;
struct drm_file;
struct heddle_bo;
struct heddle_file;

/**
 * struct heddle_uses - the buffers that a job names, each with a reference
 * @link: in heddle_file.spent_uses, if the job ends without them
 * @count: how many there are
 * @items: each buffer, and whether it is wanted in host memory
 */
struct heddle_uses {
	struct list_head link;
	u32 count;
	struct heddle_use {
		struct heddle_bo *bo;
		bool on_host;
	} items[];
};

/**
 * struct heddle_exec_job - a job of a long-running queue
 * @job: the ring's part
 * @ref: its queue has one, as do its event, the jobs that wait for it, and its buffers
 * @retired_wait: woken when it retires
 * @is_unplaced: under job_lock: it waits for the pager to move its buffers
 * @uses: under job_lock: those, until the pager takes them
 * @wait_count: how many jobs it depends on
 * @waits: references to those, until it retires
 */
struct heddle_exec_job {
	struct heddle_job job;
	struct kref ref;
	wait_queue_head_t retired_wait;
	bool is_unplaced;
	struct heddle_uses *uses;
	u32 wait_count;
	struct heddle_exec_job *waits[] __counted_by(wait_count);
};

extern const struct heddle_job_ops heddle_exec_job_ops;

/* Any context may call this, and with NULL. */
void heddle_exec_job_put(struct heddle_exec_job *job);
void heddle_uses_free(struct heddle_uses *uses);

/* Whether the job that last named a buffer is still to end. */
bool heddle_exec_is_using(struct heddle_bo *bo);

/* These need job_lock. The first gives a reference to a job whose turn to be placed has come. */
struct heddle_exec_job *heddle_exec_take_unplaced(struct heddle_queue *queue,
						  struct heddle_uses **uses);
void heddle_exec_set_placed(struct heddle_exec_job *job, struct heddle_file *file);

int heddle_exec_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int heddle_event_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
