// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Preempt fences: how a job that may never end lets its buffers move.
 *
 * While a file's long-running queues may run, one fence is on the reservations of
 * all its buffers. It stands for "these queues are off the card", and nothing
 * happens until someone waits for it:
 *
 *   whoever moves a buffer      preempt_work             the file's pager
 *   lock its reservation
 *   wait for its fences ------> suspend the queues
 *                      <------- signal the fence ------> lock all reservations,
 *   copy, unlock ......................................> which takes until here
 *                                                        bind moved buffers anew
 *                                                        add a new fence, resume
 *
 * A suspend takes a millisecond or so and needs no memory, so the fence keeps the
 * promise of every dma-fence to signal soon. A file with no jobs stays stopped
 * until its next EXEC, and more moves then cost it nothing.
 */
#include <linux/dma-fence.h>
#include <linux/module.h>

#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_pager.h"
#include "heddle_preempt.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_trace.h"
#include "heddle_vm.h"

/**
 * struct heddle_preempt_fence - such a fence
 * @base: first, for dma_fence_free()
 * @lock: its own, since it may outlive the card
 * @file: valid until it has signalled
 */
struct heddle_preempt_fence {
	struct dma_fence base;
	spinlock_t lock; /* see above */
	struct heddle_file *file;
};

static const char *driver_name(struct dma_fence *fence)
{
	return DRM_HEDDLE_NAME;
}

static const char *timeline_name(struct dma_fence *fence)
{
	return "preempt";
}

static bool enable_signaling(struct dma_fence *base)
{
	struct heddle_file *file = container_of(base, struct heddle_preempt_fence, base)->file;

	queue_work(file->hdev->wq, &file->preempt_work);
	return true;
}

static void release(struct dma_fence *fence)
{
	dma_fence_free(fence);
	module_put(THIS_MODULE);
}

static const struct dma_fence_ops preempt_fence_ops = {
	.get_driver_name = driver_name,
	.get_timeline_name = timeline_name,
	.enable_signaling = enable_signaling,
	.release = release,
};

bool heddle_is_preempt_fence(const struct dma_fence *fence)
{
	return fence->ops == &preempt_fence_ops;
}

/* Has the firmware suspend or resume queues, as is due. During an outage none runs anyway. */
static void update_queues(struct heddle_device *hdev)
{
	guard(mutex)(&hdev->fw_lock);
	heddle_queues_update(hdev);
}

/* Whether any long-running queue of the file has a job, on its ring or not. */
static bool has_jobs(struct heddle_file *file)
{
	struct heddle_queue *queue;

	lockdep_assert_held(&file->hdev->job_lock);

	list_for_each_entry(queue, &file->long_running, file_link) {
		if (!list_empty(&queue->jobs))
			return true;
	}
	return false;
}

static void preempt_work(struct work_struct *work)
{
	struct heddle_file *file = container_of(work, struct heddle_file, preempt_work);
	bool cookie = dma_fence_begin_signalling();
	struct heddle_device *hdev = file->hdev;
	u64 start_ns = ktime_get_ns();
	struct dma_fence *fence;

	scoped_guard(spinlock_irq, &hdev->job_lock) {
		fence = dma_fence_get(file->preempt_fence);
		file->may_run = false;
	}
	update_queues(hdev);
	/* After a failure, only the end of the recovery says that the card has let go. */
	wait_event(hdev->online_wait, !(READ_ONCE(hdev->outages) & ~HEDDLE_OUTAGE_SLEEP));

	heddle_count(hdev, file->tenant, HEDDLE_COUNT_PREEMPTIONS, 1);
	trace_heddle_preempt(file, ktime_get_ns() - start_ns);
	dma_fence_signal(fence);
	dma_fence_put(fence);
	dma_fence_end_signalling(cookie);

	spin_lock_irq(&hdev->job_lock);
	if (has_jobs(file))
		heddle_pager_kick(file);
	spin_unlock_irq(&hdev->job_lock);
}

/* Not while the old fence is still to signal: preempt_work() calls for the pager afterwards. */
static bool should_resume(struct heddle_file *file)
{
	bool result;

	spin_lock_irq(&file->hdev->job_lock);
	result = has_jobs(file) &&
		 (!file->preempt_fence || dma_fence_is_signaled(file->preempt_fence));
	spin_unlock_irq(&file->hdev->job_lock);
	return result;
}

int heddle_preempt_resume(struct heddle_file *file)
{
	struct heddle_preempt_fence *fence;
	struct drm_gpuvm_exec exec;
	u64 start_ns = ktime_get_ns();
	struct dma_fence *old;
	int err;

	if (!should_resume(file))
		return 0;

	fence = kzalloc(sizeof(*fence), GFP_KERNEL);
	err = fence ? heddle_vm_lock_valid(file->vm, &exec) : -ENOMEM;
	if (err) {
		kfree(fence);
		return err;
	}

	/* The fence's operations are this module's code. */
	__module_get(THIS_MODULE);
	spin_lock_init(&fence->lock);
	fence->file = file;
	dma_fence_init(&fence->base, &preempt_fence_ops, &fence->lock,
		       dma_fence_context_alloc(1), 1);

	/* Before anyone can find the fence, so that a preemption always has the last word. */
	scoped_guard(spinlock_irq, &file->hdev->job_lock) {
		old = file->preempt_fence;
		file->preempt_fence = &fence->base;
		file->may_run = true;
	}
	drm_gpuvm_exec_resv_add_fence(&exec, &fence->base, DMA_RESV_USAGE_BOOKKEEP,
				      DMA_RESV_USAGE_BOOKKEEP);
	drm_gpuvm_exec_unlock(&exec);
	dma_fence_put(old);

	trace_heddle_resume(file, ktime_get_ns() - start_ns);
	update_queues(file->hdev);
	return 0;
}

void heddle_preempt_init(struct heddle_file *file)
{
	INIT_WORK(&file->preempt_work, preempt_work);
}

void heddle_preempt_fini(struct heddle_file *file)
{
	if (!file->preempt_fence)
		return;

	dma_fence_signal(file->preempt_fence);
	cancel_work_sync(&file->preempt_work);
	dma_fence_put(file->preempt_fence);
}
