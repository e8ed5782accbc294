// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The SUBMIT ioctl. All that can fail comes before the push, so a failure changes nothing. */
#include <drm/drm_file.h>
#include <drm/drm_syncobj.h>
#include <linux/dma-fence-chain.h>

#include "heddle_args.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_ioctl.h"
#include "heddle_queue.h"
#include "heddle_sched.h"

/**
 * struct heddle_signal - a syncobj that is to receive the job's fence
 * @syncobj: the syncobj
 * @chain: the link for a timeline, or NULL
 * @point: the point on that timeline
 */
struct heddle_signal {
	struct drm_syncobj *syncobj;
	struct dma_fence_chain *chain;
	u64 point;
};

static struct drm_heddle_sync *copy_syncs(const struct drm_heddle_array *array)
{
	struct drm_heddle_sync *syncs = heddle_copy_array(array, sizeof(*syncs),
							  DRM_HEDDLE_MAX_SYNCS);

	if (IS_ERR(syncs))
		return syncs;

	for (u32 i = 0; i < array->count; i++) {
		if (syncs[i].pad) {
			kvfree(syncs);
			return ERR_PTR(-EINVAL);
		}
	}
	return syncs;
}

static int find_waits(struct drm_file *file, const struct drm_heddle_sync *syncs,
		      struct heddle_sched_job *job)
{
	for (u32 i = 0; i < job->wait_count; i++) {
		struct dma_fence *fence;
		int err = drm_syncobj_find_fence(file, syncs[i].handle, syncs[i].point, 0, &fence);

		if (err)
			return err;

		job->waits[i] = fence;
	}
	return 0;
}

static struct heddle_sched_job *make_job(struct drm_file *file,
					 const struct drm_heddle_submit *args)
{
	struct drm_heddle_sync *syncs = copy_syncs(&args->waits);
	struct heddle_sched_job *job;
	int err;

	if (IS_ERR(syncs))
		return ERR_CAST(syncs);

	job = heddle_sched_job_alloc(args->commands, args->size, args->waits.count);
	err = job ? find_waits(file, syncs, job) : -ENOMEM;
	kvfree(syncs);
	if (job && err)
		heddle_sched_job_discard(job);

	return err ? ERR_PTR(err) : job;
}

static void free_signals(struct heddle_signal *signals, u32 count)
{
	for (u32 i = 0; i < count && signals[i].syncobj; i++) {
		drm_syncobj_put(signals[i].syncobj);
		dma_fence_chain_free(signals[i].chain);
	}
	kvfree(signals);
}

static int prepare_signal(struct drm_file *file, const struct drm_heddle_sync *sync,
			  struct heddle_signal *signal)
{
	signal->syncobj = drm_syncobj_find(file, sync->handle);
	if (!signal->syncobj)
		return -ENOENT;
	if (!sync->point)
		return 0;

	signal->point = sync->point;
	signal->chain = dma_fence_chain_alloc();
	return signal->chain ? 0 : -ENOMEM;
}

static struct heddle_signal *prepare_signals(struct drm_file *file,
					     const struct drm_heddle_array *array)
{
	struct drm_heddle_sync *syncs = copy_syncs(array);
	struct heddle_signal *signals;
	int err;

	if (IS_ERR_OR_NULL(syncs))
		return ERR_CAST(syncs);

	signals = kvcalloc(array->count, sizeof(*signals), GFP_KERNEL);
	err = signals ? 0 : -ENOMEM;
	for (u32 i = 0; i < array->count && !err; i++)
		err = prepare_signal(file, &syncs[i], &signals[i]);

	kvfree(syncs);
	if (signals && err)
		free_signals(signals, array->count);

	return err ? ERR_PTR(err) : signals;
}

static void install_fence(struct heddle_signal *signal, struct dma_fence *fence)
{
	if (signal->chain)
		drm_syncobj_add_point(signal->syncobj, signal->chain, fence, signal->point);
	else
		drm_syncobj_replace_fence(signal->syncobj, fence);

	signal->chain = NULL;
}

/* One lock spans the push and the syncobjs, so that both see jobs in the same order. */
static int push_job(struct drm_file *file, const struct drm_heddle_submit *args,
		    struct heddle_sched_job *job, struct heddle_signal *signals)
{
	struct heddle_file *hfile = file->driver_priv;
	struct heddle_queue *queue;
	struct dma_fence *fence;

	guard(mutex)(&hfile->lock);

	queue = xa_load(&hfile->queues, args->queue);
	if (!queue)
		return -ENOENT;
	if (heddle_queue_is_long_running(queue))
		return -EINVAL;

	fence = heddle_sched_job_push(job, queue);
	if (IS_ERR(fence))
		return PTR_ERR(fence);

	for (u32 i = 0; i < args->signals.count; i++)
		install_fence(&signals[i], fence);

	dma_fence_put(fence);
	return 0;
}

int heddle_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct drm_heddle_submit *args = data;
	struct heddle_signal *signals;
	struct heddle_sched_job *job;
	int err;

	err = heddle_check_submit(args);
	if (err)
		return err;

	signals = prepare_signals(file, &args->signals);
	if (IS_ERR(signals))
		return PTR_ERR(signals);

	job = make_job(file, args);
	if (IS_ERR(job)) {
		err = PTR_ERR(job);
		goto out_free_signals;
	}

	err = push_job(file, args, job, signals);
	if (err)
		heddle_sched_job_discard(job);

out_free_signals:
	free_signals(signals, args->signals.count);
	return err;
}
