// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Jobs of long-running queues. They may run for ever and may fault, so they can
 * have no dma-fence: reclaim could wait for it, while the repair of a fault waits
 * for reclaim. Only their own file waits for them, through events.
 *
 * An EXEC locks no buffer and wakes no worker. The file's preempt fence is on all
 * of them already; see heddle_preempt.c. Only a job that names a buffer which is
 * not in VRAM takes the slow way: it waits until its turn has come, for the pager
 * to move that buffer. Moving it sooner would evict what the jobs ahead still need.
 */
#include <drm/drm_file.h>
#include <linux/hrtimer.h>

#include "heddle_args.h"
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_exec.h"
#include "heddle_file.h"
#include "heddle_pager.h"
#include "heddle_placement.h"
#include "heddle_queue.h"

static struct heddle_exec_job *to_exec_job(struct heddle_job *job)
{
	return container_of(job, struct heddle_exec_job, job);
}

static struct heddle_exec_job *get_job(struct heddle_exec_job *job)
{
	kref_get(&job->ref);
	return job;
}

static void release_job(struct kref *ref)
{
	kfree(container_of(ref, struct heddle_exec_job, ref));
}

void heddle_exec_job_put(struct heddle_exec_job *job)
{
	if (job)
		kref_put(&job->ref, release_job);
}

static void put_waits(struct heddle_exec_job *job)
{
	for (u32 i = 0; i < job->wait_count; i++)
		heddle_exec_job_put(job->waits[i]);
}

void heddle_uses_free(struct heddle_uses *uses)
{
	for (u32 i = 0; uses && i < uses->count; i++)
		drm_gem_object_put(&uses->items[i].bo->gem);
	kvfree(uses);
}

static bool has_retired(const struct heddle_exec_job *job)
{
	/* Pairs with heddle_job_end(). */
	return smp_load_acquire(&job->job.state) == HEDDLE_JOB_RETIRED;
}

bool heddle_exec_is_using(struct heddle_bo *bo)
{
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);
	bool is_using;

	spin_lock_irq(&hdev->job_lock);
	is_using = bo->last_job && !has_retired(bo->last_job);
	spin_unlock_irq(&hdev->job_lock);
	return is_using;
}

static void mark_in_use(struct heddle_exec_job *job, const struct heddle_uses *uses)
{
	u64 now_ns = ktime_get_ns();

	for (u32 i = 0; i < uses->count; i++) {
		struct heddle_bo *bo = uses->items[i].bo;

		heddle_exec_job_put(bo->last_job);
		bo->last_job = get_job(job);
		WRITE_ONCE(bo->used_ns, now_ns);
	}
}

static int check_waits(struct heddle_queue *queue, struct heddle_exec_job *job, u64 *depends)
{
	for (u32 i = 0; i < job->wait_count; i++) {
		struct heddle_exec_job *wait = job->waits[i];

		if (wait->job.timeline != queue->timeline && !has_retired(wait))
			return -EAGAIN;
		if (heddle_job_follow(queue, &wait->job, depends))
			return -ECANCELED;
	}
	return 0;
}

static int check(struct heddle_queue *queue, struct heddle_job *base, u64 *depends)
{
	struct heddle_exec_job *job = to_exec_job(base);
	int err = check_waits(queue, job, depends);

	if (err || (queue->file->may_run && !job->is_unplaced))
		return err;

	/* While the pager has the job's buffers, or the ring has work, it need not be told. */
	if (!job->is_unplaced || (job->uses && !heddle_ring_pending(&queue->ring)))
		heddle_pager_kick(queue->file);

	return -EAGAIN;
}

struct heddle_exec_job *heddle_exec_take_unplaced(struct heddle_queue *queue,
						  struct heddle_uses **uses)
{
	struct heddle_job *next = heddle_jobs_next(queue);
	struct heddle_exec_job *job = next ? to_exec_job(next) : NULL;
	u64 depends = 0;

	if (!job || !job->uses || heddle_ring_pending(&queue->ring) ||
	    check_waits(queue, job, &depends))
		return NULL;

	*uses = job->uses;
	job->uses = NULL;
	mark_in_use(job, *uses);
	return get_job(job);
}

void heddle_exec_set_placed(struct heddle_exec_job *job, struct heddle_file *file)
{
	file->unplaced -= job->is_unplaced;
	job->is_unplaced = false;
}

static void retire(struct heddle_queue *queue, struct heddle_job *base)
{
	struct heddle_exec_job *job = to_exec_job(base);

	/* Letting go of a buffer may sleep. */
	if (job->uses) {
		list_add(&job->uses->link, &queue->file->spent_uses);
		job->uses = NULL;
		heddle_pager_kick(queue->file);
	}
	heddle_exec_set_placed(job, queue->file);
	put_waits(job);
	wake_up_all(&job->retired_wait);
	heddle_exec_job_put(job);
}

const struct heddle_job_ops heddle_exec_job_ops = {
	.check = check,
	.retire = retire,
};

static int add_use(struct heddle_uses *uses, struct drm_file *file,
		   const struct drm_heddle_use *use)
{
	struct drm_gem_object *gem;

	if (use->flags & ~DRM_HEDDLE_USE_ON_HOST)
		return -EINVAL;

	gem = drm_gem_object_lookup(file, use->handle);
	if (!gem)
		return -ENOENT;

	if (heddle_bo_can_move(to_heddle_bo(gem)))
		uses->items[uses->count++] = (struct heddle_use){ to_heddle_bo(gem), use->flags };
	else
		drm_gem_object_put(gem);

	return 0;
}

/* NULL if there are none. */
static struct heddle_uses *find_uses(struct drm_file *file, const struct drm_heddle_array *array)
{
	struct drm_heddle_use *named = heddle_copy_array(array, sizeof(*named),
							 DRM_HEDDLE_MAX_USES);
	struct heddle_uses *uses;
	int err;

	if (IS_ERR_OR_NULL(named))
		return ERR_CAST(named);

	uses = kvzalloc(struct_size(uses, items, array->count), GFP_KERNEL_ACCOUNT);
	err = uses ? 0 : -ENOMEM;
	for (u32 i = 0; i < array->count && !err; i++)
		err = add_use(uses, file, &named[i]);

	kvfree(named);
	if (err)
		heddle_uses_free(uses);

	return err ? ERR_PTR(err) : uses;
}

/* Puts the buffers last in the order of eviction, and says whether any should move. */
static bool touch_uses(const struct heddle_uses *uses)
{
	u64 now_ns = ktime_get_ns();
	bool must_move = false;

	for (u32 i = 0; i < uses->count; i++) {
		struct heddle_bo *bo = uses->items[i].bo;

		/* The order is only a hint, and not worth waiting for a move. */
		if (dma_resv_trylock(bo->gem.resv))
			ttm_bo_unreserve(&bo->ttm);

		/* A managed buffer may well move before the job's turn. */
		must_move |= uses->items[i].on_host || bo->kind == HEDDLE_BO_MANAGED ||
			     heddle_wants_vram(bo, now_ns);
	}
	return must_move;
}

static int find_waits(struct heddle_file *file, struct heddle_exec_job *job, const u32 *events)
{
	for (u32 i = 0; i < job->wait_count; i++) {
		struct heddle_exec_job *wait = xa_load(&file->events, events[i]);

		if (!wait)
			return -ENOENT;

		job->waits[i] = get_job(wait);
	}
	return 0;
}

/* Takes @uses away if the job keeps them. The caller keeps its reference to @job. */
static int push(struct heddle_file *file, const struct drm_heddle_exec *args,
		struct heddle_exec_job *job, const u32 *events, struct heddle_uses **uses)
{
	bool must_move = *uses && touch_uses(*uses);
	struct heddle_exec_job *previous;
	struct heddle_queue *queue;
	int err;

	guard(mutex)(&file->lock);

	queue = xa_load(&file->queues, args->queue);
	if (!queue)
		return -ENOENT;
	if (!heddle_queue_is_long_running(queue))
		return -EINVAL;

	err = heddle_jobs_admit(queue) ?: find_waits(file, job, events);
	if (err)
		return err;

	previous = xa_store(&file->events, args->event, job, GFP_KERNEL);
	if (xa_is_err(previous))
		return xa_err(previous);

	heddle_exec_job_put(previous);
	get_job(job);

	spin_lock_irq(&file->hdev->job_lock);
	/* Once one job waits for room, later ones must not claim theirs ahead of it. */
	if (*uses && (must_move || file->unplaced)) {
		swap(job->uses, *uses);
		job->is_unplaced = true;
		file->unplaced++;
	} else if (*uses) {
		mark_in_use(job, *uses);
	}
	heddle_job_add(queue, &get_job(job)->job);
	heddle_jobs_feed(file->hdev);
	spin_unlock_irq(&file->hdev->job_lock);
	return 0;
}

int heddle_exec_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct drm_heddle_exec *args = data;
	struct heddle_exec_job *job;
	struct heddle_uses *uses;
	u32 *events;
	int err;

	err = heddle_check_exec(args);
	if (err)
		return err;

	events = heddle_copy_array(&args->waits, sizeof(*events), DRM_HEDDLE_MAX_SYNCS);
	if (IS_ERR(events))
		return PTR_ERR(events);

	uses = find_uses(file, &args->uses);
	if (IS_ERR(uses)) {
		err = PTR_ERR(uses);
		goto out_free_events;
	}

	job = kzalloc(struct_size(job, waits, args->waits.count), GFP_KERNEL_ACCOUNT);
	if (!job) {
		err = -ENOMEM;
		goto out_free_uses;
	}
	job->wait_count = args->waits.count;
	job->job.commands = args->commands;
	job->job.size = args->size;
	kref_init(&job->ref);
	init_waitqueue_head(&job->retired_wait);

	err = push(file->driver_priv, args, job, events, &uses);
	if (err)
		put_waits(job);
	heddle_exec_job_put(job);

out_free_uses:
	heddle_uses_free(uses);
out_free_events:
	kvfree(events);
	return err;
}

static int wait_for_job(struct heddle_exec_job *job, s64 deadline_ns)
{
	s64 now_ns = ktime_get_ns();

	if (deadline_ns <= now_ns)
		return has_retired(job) ? 0 : -ETIME;

	/* KTIME_MAX spares the timer, which is dear on an emulated CPU. */
	return wait_event_interruptible_hrtimeout(job->retired_wait, has_retired(job),
						  deadline_ns == S64_MAX ? KTIME_MAX :
									   deadline_ns - now_ns);
}

int heddle_event_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;
	struct drm_heddle_event_wait *args = data;
	struct heddle_exec_job *job;
	int err;

	scoped_guard(mutex, &hfile->lock) {
		job = xa_load(&hfile->events, args->event);
		if (job)
			get_job(job);
	}
	if (!job)
		return -ENOENT;

	err = wait_for_job(job, args->deadline_ns);
	args->error = err ? 0 : job->job.error;
	heddle_exec_job_put(job);
	return err;
}
