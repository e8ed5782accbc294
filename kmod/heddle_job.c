// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A job's way onto the ring and off it, for both kinds of queue. What a job waits
 * for, and who waits for it, is in heddle_sched.c and heddle_exec.c.
 *
 * Whenever something happens that a job may have waited for, heddle_jobs_feed()
 * looks at the oldest waiting job of each queue. It allocates nothing and does not
 * sleep, so the interrupt of one job's end can start the next.
 *
 * A job may end before its elders, by being cancelled. It still retires in turn,
 * so the head of heddle_queue.jobs is always the oldest unended job.
 */
#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_job.h"
#include "heddle_queue.h"
#include "heddle_trace.h"
#include "heddle_watchdog.h"

static struct heddle_job *oldest_job(struct heddle_queue *queue)
{
	return list_first_entry_or_null(&queue->jobs, struct heddle_job, link);
}

/* The oldest job that is not on the ring yet, or NULL. */
struct heddle_job *heddle_jobs_next(struct heddle_queue *queue)
{
	return list_first_entry_or_null(&queue->waiting, struct heddle_job, waiting_link);
}

void heddle_job_end(struct heddle_queue *queue, struct heddle_job *job, int error)
{
	lockdep_assert_held(&queue->hdev->job_lock);

	if (job->state == HEDDLE_JOB_WAITING)
		list_del(&job->waiting_link);
	job->state = HEDDLE_JOB_ENDED;
	job->error = error;

	while ((job = oldest_job(queue)) && job->state == HEDDLE_JOB_ENDED) {
		list_del(&job->link);
		WRITE_ONCE(queue->retired, job->seqno);
		trace_heddle_job_done(queue, job);
		/* Whoever sees this state without the lock must see the error too. */
		smp_store_release(&job->state, HEDDLE_JOB_RETIRED);
		queue->ops->retire(queue, job);
	}
}

int heddle_jobs_admit(struct heddle_queue *queue)
{
	lockdep_assert_held(&queue->file->lock);

	if (queue->last_seqno - READ_ONCE(queue->retired) >= DRM_HEDDLE_MAX_JOBS)
		return -EBUSY;

	return READ_ONCE(queue->error);
}

/* The queue takes over one reference to the job. */
void heddle_job_add(struct heddle_queue *queue, struct heddle_job *job)
{
	job->timeline = queue->timeline;
	job->seqno = ++queue->last_seqno;
	list_add_tail(&job->link, &queue->jobs);
	list_add_tail(&job->waiting_link, &queue->waiting);
	trace_heddle_job_submit(queue, job);

	if (queue->error)
		heddle_job_end(queue, job, queue->error);
}

/*
 * Has the next job depend on an earlier one of its queue. The ring keeps their order, so
 * there is no need to wait: if the elder may yet fail, the firmware finds it in @depends.
 */
int heddle_job_follow(struct heddle_queue *queue, const struct heddle_job *elder, u64 *depends)
{
	if (elder->state == HEDDLE_JOB_ON_RING)
		*depends |= heddle_ring_depends_bit(&queue->ring, elder->number);

	return elder->error ? -ECANCELED : 0;
}

/* Says whether it ended any job. */
static bool feed_queue(struct heddle_queue *queue)
{
	u64 submitted = queue->ring.submitted;
	struct heddle_job *job;
	bool ended = false;

	while ((job = heddle_jobs_next(queue)) &&
	       heddle_ring_pending(&queue->ring) < HEDDLE_RING_SLOTS) {
		u64 depends = 0;
		int err = queue->ops->check(queue, job, &depends);

		if (err == -EAGAIN)
			break;

		job->number = queue->ring.submitted;
		err = err ?: heddle_ring_push(&queue->ring, job->commands, job->size, depends);
		if (err) {
			heddle_job_end(queue, job, err);
			ended = true;
			continue;
		}
		list_del(&job->waiting_link);
		job->state = HEDDLE_JOB_ON_RING;
		trace_heddle_job_run(queue, job);
	}

	if (queue->ring.submitted != submitted) {
		heddle_write(queue->hdev, HEDDLE_REG_DOORBELL(queue->index), 1);
		heddle_watchdog_arm(queue->hdev);
	}
	return ended;
}

/* Puts on the rings all that may go there now. */
void heddle_jobs_feed(struct heddle_device *hdev)
{
	struct heddle_queue *queue;

	lockdep_assert_held(&hdev->job_lock);

	/* A job that is cancelled may cancel others, on any queue. */
	for (bool again = !hdev->is_stopped && !hdev->is_sleepy; again;) {
		again = false;
		list_for_each_entry(queue, &hdev->queues, link)
			again |= !queue->is_resetting && feed_queue(queue);
	}
}

/* Ends the jobs that the firmware has finished. Gives -EPROTO if the ring makes no sense. */
int heddle_jobs_reap(struct heddle_queue *queue)
{
	int job_error, err;

	if (queue->error)
		return 0;

	while (!(err = heddle_ring_reap(&queue->ring, &job_error)))
		heddle_job_end(queue, oldest_job(queue), job_error);

	return err == -EAGAIN ? 0 : err;
}

/* Fails the jobs on a ring that the card has let go of, and makes the ring new. */
void heddle_jobs_fail_ring(struct heddle_queue *queue, int oldest_error, int error)
{
	for (unsigned int i = 0; i < heddle_ring_pending(&queue->ring); i++)
		heddle_job_end(queue, oldest_job(queue), i ? error : oldest_error);

	heddle_ring_init(&queue->ring, queue->ring.shared);
	queue->fault.state = HEDDLE_FAULT_NONE;
}

void heddle_jobs_fail_waiting(struct heddle_queue *queue, int error)
{
	while (heddle_jobs_next(queue))
		heddle_job_end(queue, heddle_jobs_next(queue), error);
}

/* Both of those, and all jobs that are still to come. */
void heddle_jobs_fail_all(struct heddle_queue *queue, int error)
{
	if (queue->error)
		return;

	heddle_jobs_fail_ring(queue, error, error);
	heddle_jobs_fail_waiting(queue, error);
	WRITE_ONCE(queue->error, error);
}
