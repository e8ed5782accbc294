/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_JOB_H
#define HEDDLE_JOB_H

#include <linux/list.h>

struct heddle_device;
struct heddle_queue;

/**
 * enum heddle_job_state - a job goes through these in order, but may skip the ring
 * @HEDDLE_JOB_WAITING: for its turn, its dependencies or its memory
 * @HEDDLE_JOB_ON_RING: the firmware has it
 * @HEDDLE_JOB_ENDED: its outcome is known
 * @HEDDLE_JOB_RETIRED: so are those of its elders, and whoever waits has been told
 */
enum heddle_job_state {
	HEDDLE_JOB_WAITING,
	HEDDLE_JOB_ON_RING,
	HEDDLE_JOB_ENDED,
	HEDDLE_JOB_RETIRED,
};

/**
 * struct heddle_job - what both kinds of job have. What changes does so under job_lock.
 * @commands: the device address of its packets
 * @size: their size
 * @timeline: that of its queue
 * @seqno: counts the queue's jobs from 1
 * @state: how far it has come
 * @link: in heddle_queue.jobs, until it retires
 * @waiting_link: in heddle_queue.waiting, while it does
 * @number: its place on the ring, once it is there
 * @error: how it ended, once it has
 */
struct heddle_job {
	u64 commands;
	u32 size;
	u64 timeline;
	u64 seqno;
	enum heddle_job_state state;
	struct list_head link;
	struct list_head waiting_link;
	u64 number;
	int error;
};

/**
 * struct heddle_job_ops - a kind of job. Both are called under job_lock, in any context.
 * @check: 0 if the queue's oldest waiting job may go on the ring, -EAGAIN if not yet, or
 *	the error that it ends with. It adds to @depends with heddle_job_follow().
 * @retire: tells those who wait for the job, and drops the queue's reference to it
 */
struct heddle_job_ops {
	int (*check)(struct heddle_queue *queue, struct heddle_job *job, u64 *depends);
	void (*retire)(struct heddle_queue *queue, struct heddle_job *job);
};

/* Whether the queue can take another job. Any that it has said yes to can be added. */
int heddle_jobs_admit(struct heddle_queue *queue);

/* These need job_lock. */
void heddle_job_add(struct heddle_queue *queue, struct heddle_job *job);
void heddle_job_end(struct heddle_queue *queue, struct heddle_job *job, int error);
int heddle_job_follow(struct heddle_queue *queue, const struct heddle_job *elder, u64 *depends);
struct heddle_job *heddle_jobs_next(struct heddle_queue *queue);
void heddle_jobs_feed(struct heddle_device *hdev);
int heddle_jobs_reap(struct heddle_queue *queue);
void heddle_jobs_fail_ring(struct heddle_queue *queue, int oldest_error, int error);
void heddle_jobs_fail_waiting(struct heddle_queue *queue, int error);
void heddle_jobs_fail_all(struct heddle_queue *queue, int error);

#endif
