// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A job's way from the scheduler to the ring, and on to its fence.
 *
 * User space gets the job's own fence, never the scheduler's "finished" fence.
 * That one points into the scheduler, which dies with the queue while a
 * sync_file may live on. It also could not be failed before the job's
 * dependencies signal, which closing a file must do.
 *
 * In-fences stay out of drm_sched_job_add_dependency(), which keeps only the
 * latest fence of each context and so would lose an earlier one's error.
 *
 * Waking the scheduler's worker takes longer than a small job. So a job that has
 * nothing to wait for, in a queue whose scheduler holds none, goes straight to
 * the ring. A few of the ring's slots are kept out of the credits for that.
 *
 * A job may end before its elders, by being cancelled. Its fence still signals
 * in turn, so the head of heddle_queue.jobs is always the oldest unended job.
 */
#include <drm/drm_print.h>
#include <linux/dma-fence-chain.h>
#include <linux/module.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_job.h"
#include "heddle_queue.h"
#include "heddle_trace.h"
#include "heddle_watchdog.h"

static const char *fence_name(struct dma_fence *fence)
{
	return DRM_HEDDLE_NAME;
}

static void fence_release(struct dma_fence *fence)
{
	static_assert(offsetof(struct heddle_job, fence) == 0);

	dma_fence_free(fence);
	module_put(THIS_MODULE);
}

static const struct dma_fence_ops heddle_fence_ops = {
	.use_64bit_seqno = true,
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
	.release = fence_release,
};

static struct heddle_job *to_heddle_job(struct drm_sched_job *base)
{
	return container_of(base, struct heddle_job, base);
}

static struct heddle_queue *job_queue(struct heddle_job *job)
{
	return container_of(job->base.sched, struct heddle_queue, sched);
}

/* The job behind @fence if it is one of @queue's, or else NULL. */
static struct heddle_job *sibling_job(struct heddle_queue *queue, struct dma_fence *fence)
{
	if (fence->ops != &heddle_fence_ops || fence->context != queue->fence_context)
		return NULL;

	return container_of(fence, struct heddle_job, fence);
}

/* The ring keeps the order of a queue's own jobs, so their fences need no waiting for. */
static bool must_wait_for(struct heddle_queue *queue, struct dma_fence *fence)
{
	return !sibling_job(queue, fence) && !dma_fence_is_signaled(fence);
}

static struct heddle_job *oldest_job(struct heddle_queue *queue)
{
	return list_first_entry_or_null(&queue->jobs, struct heddle_job, link);
}

static void end_job(struct heddle_queue *queue, struct heddle_job *job, int error)
{
	lockdep_assert_held(&queue->hdev->job_lock);

	job->state = HEDDLE_JOB_ENDED;
	job->error = error;

	while ((job = oldest_job(queue)) && job->state == HEDDLE_JOB_ENDED) {
		list_del(&job->link);
		trace_heddle_job_done(queue, job);
		if (job->error)
			dma_fence_set_error(&job->fence, job->error);
		dma_fence_signal(&job->fence);
		dma_fence_put(&job->fence);
	}
}

/* The number of the queue's oldest fence that has not signalled, or 0. */
u64 heddle_jobs_oldest_seqno(struct heddle_queue *queue)
{
	struct heddle_job *job = oldest_job(queue);

	return job ? job->fence.seqno : 0;
}

/* A reference to an in-fence that holds up the queue's oldest job, or NULL. */
struct dma_fence *heddle_jobs_get_obstacle(struct heddle_queue *queue)
{
	struct heddle_job *job = oldest_job(queue);

	for (u32 i = 0; job && job->state == HEDDLE_JOB_WAITING && i < job->wait_count; i++) {
		/* Only the flag: asking the fence might signal it, under our lock. */
		if (!test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &job->waits[i]->flags))
			return dma_fence_get(job->waits[i]);
	}
	return NULL;
}

/* Returns 0, or -EPROTO if the ring makes no sense. */
int heddle_jobs_reap(struct heddle_queue *queue)
{
	int job_error, err;

	if (queue->error)
		return 0;

	while (!(err = heddle_ring_reap(&queue->ring, &job_error)))
		end_job(queue, oldest_job(queue), job_error);

	return err == -EAGAIN ? 0 : err;
}

/* Fails the jobs on a ring that the card has let go of, and makes the ring new. */
void heddle_jobs_fail_ring(struct heddle_queue *queue, int oldest_error, int error)
{
	for (unsigned int i = 0; i < heddle_ring_pending(&queue->ring); i++)
		end_job(queue, oldest_job(queue), i ? error : oldest_error);

	heddle_ring_init(&queue->ring, queue->ring.shared);
}

/* Likewise, with the jobs that have not reached the ring and all that are still to come. */
void heddle_jobs_fail_all(struct heddle_queue *queue, int error)
{
	if (queue->error)
		return;

	heddle_jobs_fail_ring(queue, error, error);
	while (oldest_job(queue))
		end_job(queue, oldest_job(queue), error);

	WRITE_ONCE(queue->error, error);
}

/* Gives the scheduler the next in-fence to wait for. The ring itself orders a queue's own jobs. */
static struct dma_fence *prepare_job(struct drm_sched_job *base, struct drm_sched_entity *entity)
{
	struct heddle_job *job = to_heddle_job(base);
	struct heddle_queue *queue = job_queue(job);

	queue->blocker = NULL;

	while (job->waits_passed < job->wait_count && !READ_ONCE(queue->error)) {
		struct dma_fence *fence = job->waits[job->waits_passed++];

		if (must_wait_for(queue, fence)) {
			queue->blocker = fence;
			return dma_fence_get(fence);
		}
	}
	return NULL;
}

/*
 * Makes a paused scheduler stop waiting for an in-fence. drm_sched_entity_fini()
 * does that too, but races with the fence's signalling.
 */
void heddle_jobs_unblock(struct heddle_queue *queue)
{
	struct dma_fence *fence = queue->blocker;

	if (fence && dma_fence_remove_callback(fence, &queue->entity.cb)) {
		queue->entity.dependency = NULL;
		dma_fence_put(fence);
	}
}

/* -ECANCELED if an in-fence has failed. Those that yet may, the firmware finds in @depends. */
static int check_waits(struct heddle_queue *queue, struct heddle_job *job, u64 *depends)
{
	for (u32 i = 0; i < job->wait_count; i++) {
		struct heddle_job *sibling = sibling_job(queue, job->waits[i]);

		if (sibling && sibling->state == HEDDLE_JOB_ON_RING)
			*depends |= heddle_ring_depends_bit(&queue->ring, sibling->number);
		else if (sibling ? sibling->error : dma_fence_chain_contained(job->waits[i])->error)
			return -ECANCELED;
	}
	return 0;
}

static bool put_on_ring(struct heddle_queue *queue, struct heddle_job *job)
{
	u64 depends = 0;
	int err;

	lockdep_assert_held(&queue->hdev->job_lock);

	if (job->state == HEDDLE_JOB_ENDED)
		return false;

	job->number = queue->ring.submitted;
	err = check_waits(queue, job, &depends) ?:
	      heddle_ring_push(&queue->ring, job->commands, job->size, depends);
	if (err) {
		end_job(queue, job, err);
		return false;
	}

	job->state = HEDDLE_JOB_ON_RING;
	trace_heddle_job_run(queue, job);
	heddle_watchdog_arm(queue->hdev);
	return true;
}

static struct dma_fence *run_job(struct drm_sched_job *base)
{
	struct heddle_job *job = to_heddle_job(base);
	struct heddle_queue *queue = job_queue(job);
	bool is_on_ring;

	spin_lock_irq(&queue->hdev->job_lock);
	is_on_ring = put_on_ring(queue, job);
	spin_unlock_irq(&queue->hdev->job_lock);

	if (is_on_ring)
		heddle_write(queue->hdev, HEDDLE_REG_DOORBELL(queue->index), 1);

	return dma_fence_get(&job->fence);
}

static void put_waits(struct heddle_job *job)
{
	for (u32 i = 0; i < job->wait_count; i++)
		dma_fence_put(job->waits[i]);
}

static void free_job(struct drm_sched_job *base)
{
	struct heddle_job *job = to_heddle_job(base);
	struct heddle_queue *queue = job_queue(job);

	drm_sched_job_cleanup(base);
	put_waits(job);
	dma_fence_put(&job->fence);

	/* The queue outlives this call: its destruction waits for the worker. */
	if (atomic_dec_and_test(&queue->job_count))
		wake_up(&queue->drained);
}

static bool has_obstacle(struct heddle_queue *queue, struct heddle_job *job)
{
	for (u32 i = 0; i < job->wait_count; i++) {
		if (must_wait_for(queue, job->waits[i]))
			return true;
	}
	return false;
}

static bool is_full(struct heddle_queue *queue)
{
	u64 oldest;

	scoped_guard(spinlock_irq, &queue->hdev->job_lock)
		oldest = heddle_jobs_oldest_seqno(queue);

	/* The scheduler may hold jobs that have ended, and lacks those that bypassed it. */
	return atomic_read(&queue->job_count) >= DRM_HEDDLE_MAX_JOBS ||
	       (oldest && queue->last_seqno - oldest + 1 >= DRM_HEDDLE_MAX_JOBS);
}

/* Says whether the job has bypassed the scheduler. fw_lock keeps a recovery from starting. */
static bool run_directly(struct heddle_queue *queue, struct heddle_job *job)
{
	struct heddle_device *hdev = queue->hdev;
	bool may_run, is_on_ring;

	if (atomic_read(&queue->job_count) || has_obstacle(queue, job) ||
	    !mutex_trylock(&hdev->fw_lock))
		return false;

	spin_lock_irq(&hdev->job_lock);
	may_run = !hdev->error && !hdev->outages &&
		  heddle_ring_pending(&queue->ring) < HEDDLE_DIRECT_SLOTS;
	is_on_ring = may_run && put_on_ring(queue, job);
	spin_unlock_irq(&hdev->job_lock);

	if (is_on_ring)
		heddle_write(hdev, HEDDLE_REG_DOORBELL(queue->index), 1);

	mutex_unlock(&hdev->fw_lock);
	return may_run;
}

const struct drm_sched_backend_ops heddle_sched_ops = {
	.prepare_job = prepare_job,
	.run_job = run_job,
	.free_job = free_job,
};

/* The caller fills in the in-fences, then pushes the job or discards it. */
struct heddle_job *heddle_job_alloc(u64 commands, u32 size, u32 wait_count)
{
	struct heddle_job *job = kzalloc(struct_size(job, waits, wait_count), GFP_KERNEL_ACCOUNT);

	if (job) {
		job->commands = commands;
		job->size = size;
		job->wait_count = wait_count;
	}
	return job;
}

void heddle_job_discard(struct heddle_job *job)
{
	put_waits(job);
	kfree(job);
}

/**
 * heddle_job_push() - hands a job to a queue
 * @job: the job, which stays the caller's only on failure
 * @queue: the queue
 * @client_id: the file's, for tracing
 *
 * Return: a reference to the job's fence, or an ERR_PTR().
 */
struct dma_fence *heddle_job_push(struct heddle_job *job, struct heddle_queue *queue,
				  u64 client_id)
{
	struct dma_fence *fence = &job->fence;
	int err;

	lockdep_assert_held(&queue->file->lock);

	if (is_full(queue))
		return ERR_PTR(-EBUSY);

	err = READ_ONCE(queue->error) ?:
	      drm_sched_job_init(&job->base, &queue->entity, 1, queue->file, client_id);
	if (err)
		return ERR_PTR(err);

	/* The fence's operations are this module's code. */
	__module_get(THIS_MODULE);
	spin_lock_init(&job->fence_lock);
	dma_fence_init(fence, &heddle_fence_ops, &job->fence_lock, queue->fence_context,
		       ++queue->last_seqno);

	/* The first reference is free_job()'s; these are the list's and the caller's. */
	dma_fence_get(fence);
	dma_fence_get(fence);
	trace_heddle_job_submit(queue, job);

	scoped_guard(spinlock_irq, &queue->hdev->job_lock) {
		list_add_tail(&job->link, &queue->jobs);
		if (queue->error)
			end_job(queue, job, queue->error);
	}

	if (run_directly(queue, job)) {
		drm_sched_job_cleanup(&job->base);
		put_waits(job);
		dma_fence_put(fence);
		return fence;
	}

	atomic_inc(&queue->job_count);
	drm_sched_job_arm(&job->base);
	drm_sched_entity_push_job(&job->base);
	return fence;
}
