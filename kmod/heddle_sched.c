// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Ordinary queues. Each has a drm_sched, which waits for a job's in-fences and
 * bounds the time that the job may then take.
 *
 * User space gets the job's own fence, never the scheduler's "finished" fence.
 * That one points into the scheduler, which dies with the queue while a
 * sync_file may live on. It also could not be failed before the job's
 * dependencies signal, which closing a file must do. The jobs of such a queue
 * stay in the scheduler until those do signal, and keep it alive until then.
 *
 * The scheduler keeps only the latest in-fence of each context, and would lose an
 * earlier one's error. So a job keeps all of its own, to look at afterwards.
 */
#include <linux/dma-fence-chain.h>
#include <linux/module.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_queue.h"
#include "heddle_sched.h"
#include "heddle_vm.h"
#include "heddle_watchdog.h"

/* Generous, since the card may be emulated on a busy machine, and shared. */
unsigned int heddle_shared_timeout_ms = 600 * MSEC_PER_SEC;
module_param_named(shared_timeout_ms, heddle_shared_timeout_ms, uint, 0644);
MODULE_PARM_DESC(shared_timeout_ms,
		 "Abort a job with a dma-fence once it has run this long; for new queues (default 600000, 0 = never)");

static const char *fence_name(struct dma_fence *fence)
{
	return DRM_HEDDLE_NAME;
}

static void fence_release(struct dma_fence *fence)
{
	static_assert(offsetof(struct heddle_sched_job, fence) == 0);

	dma_fence_free(fence);
	module_put(THIS_MODULE);
}

static const struct dma_fence_ops heddle_fence_ops = {
	HEDDLE_COMPAT_64BIT_SEQNO
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
	.release = fence_release,
};

static struct heddle_sched_job *to_sched_job(struct drm_sched_job *base)
{
	return container_of(base, struct heddle_sched_job, base);
}

/* The job behind @fence if it is one of @queue's, or else NULL. */
static struct heddle_job *sibling_job(struct heddle_queue *queue, struct dma_fence *fence)
{
	if (fence->ops != &heddle_fence_ops || fence->context != queue->timeline)
		return NULL;

	return &container_of(fence, struct heddle_sched_job, fence)->job;
}

static int check(struct heddle_queue *queue, struct heddle_job *base, u64 *depends)
{
	struct heddle_sched_job *job = container_of(base, struct heddle_sched_job, job);

	if (!job->is_ready)
		return -EAGAIN;
	if (job->has_failed_wait)
		return -ECANCELED;

	for (u32 i = 0; i < job->wait_count; i++) {
		struct heddle_job *sibling = sibling_job(queue, job->waits[i]);

		if (sibling && heddle_job_follow(queue, sibling, depends))
			return -ECANCELED;
	}
	return 0;
}

static void retire(struct heddle_queue *queue, struct heddle_job *base)
{
	struct dma_fence *fence = &container_of(base, struct heddle_sched_job, job)->fence;

	if (base->error)
		dma_fence_set_error(fence, base->error);
	dma_fence_signal(fence);
	dma_fence_put(fence);
}

const struct heddle_job_ops heddle_sched_job_ops = {
	.check = check,
	.retire = retire,
};

static struct dma_fence *run_job(struct drm_sched_job *base)
{
	struct heddle_sched_job *job = to_sched_job(base);
	struct heddle_device *hdev = job->queue->hdev;

	for (u32 i = 0; i < job->wait_count; i++) {
		if (dma_fence_get_status(dma_fence_chain_contained(job->waits[i])) < 0)
			job->has_failed_wait = true;
	}

	guard(spinlock_irq)(&hdev->job_lock);

	job->is_ready = true;
	heddle_jobs_feed(hdev);
	return dma_fence_get(&job->fence);
}

static void put_waits(struct heddle_sched_job *job)
{
	for (u32 i = 0; i < job->wait_count; i++)
		dma_fence_put(job->waits[i]);
}

static void free_job(struct drm_sched_job *base)
{
	struct heddle_sched_job *job = to_sched_job(base);

	drm_sched_job_cleanup(base);
	put_waits(job);
	heddle_queue_put(job->queue);
	dma_fence_put(&job->fence);
}

static void abort_job(struct heddle_queue *queue, struct heddle_job *job)
{
	struct heddle_device *hdev = queue->hdev;
	bool cookie = dma_fence_begin_signalling();
	bool is_on_ring;

	heddle_lock_firmware(hdev);

	scoped_guard(spinlock_irq, &hdev->job_lock) {
		is_on_ring = job->state == HEDDLE_JOB_ON_RING && !list_empty(&queue->link);
		if (job->state == HEDDLE_JOB_WAITING)
			heddle_job_end(queue, job, -ETIMEDOUT);
	}
	if (is_on_ring)
		heddle_abort_job(queue, job->number, HEDDLE_PAST_DEADLINE);

	mutex_unlock(&hdev->fw_lock);
	dma_fence_end_signalling(cookie);
}

/*
 * The firmware can abort one job and go on with the next, so this is no reset.
 * drm_sched_stop() would disown those next jobs, and leave them with no time limit.
 * The scheduler has taken this job off its list, so it is the driver's to free.
 */
static enum drm_gpu_sched_stat timedout_job(struct drm_sched_job *base)
{
	struct heddle_sched_job *job = to_sched_job(base);
	struct heddle_queue *queue = job->queue;

	drm_sched_wqueue_stop(&queue->sched);
	abort_job(queue, &job->job);

	/* That may take a reset. The lock then waits for the scheduler's callback to return. */
	dma_fence_wait(&job->fence, false);
	spin_lock_irq(&job->fence_lock);
	spin_unlock_irq(&job->fence_lock);

	drm_sched_wqueue_start(&queue->sched);
	free_job(base);
	return DRM_GPU_SCHED_STAT_RESET;
}

static const struct drm_sched_backend_ops heddle_sched_ops = {
	.run_job = run_job,
	.timedout_job = timedout_job,
	.free_job = free_job,
};

int heddle_sched_init(struct heddle_queue *queue)
{
	unsigned int timeout_ms = READ_ONCE(heddle_shared_timeout_ms);
	const struct drm_sched_init_args args = {
		.ops = &heddle_sched_ops,
		.submit_wq = queue->hdev->wq,
		.timeout_wq = queue->hdev->wq,
		.num_rqs = 1,
		.credit_limit = HEDDLE_RING_SLOTS,
		.timeout = timeout_ms ? msecs_to_jiffies(timeout_ms) : MAX_SCHEDULE_TIMEOUT,
		.name = DRM_HEDDLE_NAME,
		.dev = queue->hdev->drm.dev,
	};
	struct drm_gpu_scheduler *sched = &queue->sched;
	int err;

	queue->timeout_ms = timeout_ms;
	err = drm_sched_init(sched, &args);
	if (err)
		return err;

	/* The firmware weighs priorities, so the only run queue will do. */
	err = drm_sched_entity_init(&queue->entity, DRM_SCHED_PRIORITY_KERNEL, &sched, 1, NULL);
	if (err)
		drm_sched_fini(sched);

	return err;
}

/* All of its jobs must have been freed. */
void heddle_sched_fini(struct heddle_queue *queue)
{
	/* The workers go first: the last of them may still be looking at the entity. */
	drm_sched_wqueue_stop(&queue->sched);
	drm_sched_entity_fini(&queue->entity);
	drm_sched_fini(&queue->sched);
}

struct heddle_sched_job *heddle_sched_job_alloc(u64 commands, u32 size, u32 wait_count)
{
	struct heddle_sched_job *job = kzalloc(struct_size(job, waits, wait_count),
					       GFP_KERNEL_ACCOUNT);

	if (job) {
		job->job.commands = commands;
		job->job.size = size;
		job->wait_count = wait_count;
	}
	return job;
}

void heddle_sched_job_discard(struct heddle_sched_job *job)
{
	put_waits(job);
	kfree(job);
}

/* The ring keeps the order of a queue's own jobs, so their fences need no waiting for. */
static int add_dependencies(struct heddle_sched_job *job, struct heddle_queue *queue)
{
	int err = 0;

	for (u32 i = 0; i < job->wait_count && !err; i++) {
		if (!sibling_job(queue, job->waits[i]))
			err = drm_sched_job_add_dependency(&job->base,
							   dma_fence_get(job->waits[i]));
	}
	return err;
}

/* From here on the fence must signal, so nothing may fail. */
static void commit(struct heddle_sched_job *job, struct heddle_queue *queue,
		   struct drm_gpuvm_exec *exec)
{
	struct dma_fence *fence = &job->fence;

	/* The fence's operations are this module's code. */
	__module_get(THIS_MODULE);
	spin_lock_init(&job->fence_lock);
	dma_fence_init64(fence, &heddle_fence_ops, &job->fence_lock, queue->timeline,
			 queue->last_seqno + 1);

	/* The first reference is free_job()'s; these are the queue's and the caller's. */
	dma_fence_get(fence);
	dma_fence_get(fence);
	job->queue = heddle_queue_get(queue);
	scoped_guard(spinlock_irq, &queue->hdev->job_lock)
		heddle_job_add(queue, &job->job);

	drm_sched_job_arm(&job->base);
	drm_gpuvm_exec_resv_add_fence(exec, fence, DMA_RESV_USAGE_BOOKKEEP,
				      DMA_RESV_USAGE_BOOKKEEP);
	drm_sched_entity_push_job(&job->base);
}

/**
 * heddle_sched_job_push() - hands a job to a queue
 * @job: the job, which stays the caller's only on failure
 * @queue: the queue; its file's lock must be held
 *
 * Return: a reference to the job's fence, or an ERR_PTR().
 */
struct dma_fence *heddle_sched_job_push(struct heddle_sched_job *job, struct heddle_queue *queue)
{
	struct heddle_file *file = queue->file;
	struct drm_gpuvm_exec exec;
	int err;

	err = heddle_jobs_admit(queue) ?:
	      drm_sched_job_init(&job->base, &queue->entity, 1, file, file->tenant->client_id);
	if (err)
		return ERR_PTR(err);

	WRITE_ONCE(file->tenant->submitted_ns, ktime_get_ns());
	heddle_vm_recall(file->vm);

	err = add_dependencies(job, queue) ?: heddle_vm_lock_valid(file->vm, &exec);
	if (err) {
		drm_sched_job_cleanup(&job->base);
		return ERR_PTR(err);
	}

	commit(job, queue, &exec);
	drm_gpuvm_exec_unlock(&exec);
	return &job->fence;
}
