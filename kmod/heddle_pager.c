// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Each file's pager is a worker that does what its long-running jobs need from
 * memory: it repairs their faults, moves the buffers that they name, and resumes
 * them after a preemption. It allocates and waits as it likes, so no dma-fence may
 * ever depend on it. Being one worker, it never has to race with itself.
 */
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_exec.h"
#include "heddle_file.h"
#include "heddle_pager.h"
#include "heddle_placement.h"
#include "heddle_preempt.h"
#include "heddle_queue.h"
#include "heddle_trace.h"
#include "heddle_vm.h"

/* Moves a managed buffer, and maps it wherever it then is. */
static int migrate(struct heddle_vm *vm, struct heddle_bo *bo, bool to_vram, bool is_prefetch)
{
	u64 room = 0;
	int err;

	do {
		dma_resv_lock(bo->gem.resv, NULL);
		WRITE_ONCE(bo->used_ns, ktime_get_ns());
		if (is_prefetch)
			bo->bounces = (struct heddle_bounces){};
		if (to_vram && !bo->in_vram && !heddle_is_thrashing(&bo->bounces)) {
			heddle_try_vram(bo, HEDDLE_GOAL_USE);
			bo->bounces.arrived_ns = is_prefetch ? 0 : ktime_get_ns();
			bo->bounces.cost_ns = ktime_get_ns() - bo->used_ns;
		}

		err = to_vram && bo->in_vram ? 0 : heddle_place(bo, HEDDLE_GOAL_HOST);
		/* After a prefetch to the host, the card's next touch should bring it back. */
		if (!err && to_vram)
			err = heddle_vm_map_managed(bo);
		ttm_bo_unreserve(&bo->ttm);
	} while (heddle_tables_retry(&vm->tables, &err, &room));

	return err;
}

/* Returns 0 if the access should be tried again. */
static int repair(struct heddle_vm *vm, const struct heddle_queue_fault *fault)
{
	u64 address = fault->report.address;
	bool write = fault->report.status == HEDDLE_STATUS_WRITE_FAULT;
	struct drm_gpuva *va;
	struct heddle_bo *bo;

	if (!heddle_pt_range_valid(ALIGN_DOWN(address, PAGE_SIZE), PAGE_SIZE))
		return -EFAULT;

	guard(mutex)(&vm->lock);

	va = drm_gpuva_find_first(&vm->base, address, 1);
	if (!va)
		return fault->may_mirror ? heddle_mirror_repair(vm, address, write) : -EFAULT;

	/* Other buffers are mapped whenever a job runs, so it lacked a right or came too soon. */
	bo = to_heddle_bo(va->gem.obj);
	if (bo->kind != HEDDLE_BO_MANAGED ||
	    (write && !(to_heddle_mapping(va)->flags & DRM_HEDDLE_BIND_WRITE)))
		return -EFAULT;

	return migrate(vm, bo, true, false);
}

/* Of the queues from @index on, the lowest: each has one turn, so that none can keep the pager. */
static bool take_fault(struct heddle_file *file, u32 index, struct heddle_queue_fault *fault)
{
	struct heddle_queue *queue, *lowest = NULL;

	spin_lock_irq(&file->hdev->job_lock);
	list_for_each_entry(queue, &file->long_running, file_link) {
		if (queue->index >= index && queue->fault.state == HEDDLE_FAULT_REPORTED &&
		    (!lowest || queue->index < lowest->index))
			lowest = queue;
	}
	if (lowest) {
		lowest->fault.state = HEDDLE_FAULT_TAKEN;
		*fault = lowest->fault;
	}
	spin_unlock_irq(&file->hdev->job_lock);
	return lowest;
}

static void serve_faults(struct heddle_file *file)
{
	struct heddle_queue_fault fault;

	for (u32 index = 0; take_fault(file, index, &fault); index = fault.index + 1) {
		u64 start_ns = ktime_get_ns();
		int err = repair(file->vm, &fault);

		heddle_count(file->hdev, file->tenant, HEDDLE_COUNT_FAULTS, 1);
		trace_heddle_fault(file, &fault, ktime_get_ns() - start_ns, err);
		heddle_queue_resolve_fault(file->hdev, &fault, !err);
	}
}

/* A buffer that cannot move is used where it is, so none of this can fail. */
static void place(struct heddle_vm *vm, const struct heddle_use *use)
{
	struct heddle_bo *bo = use->bo;

	if (bo->kind == HEDDLE_BO_MANAGED) {
		migrate(vm, bo, !use->on_host, true);
		return;
	}

	dma_resv_lock(bo->gem.resv, NULL);
	if (use->on_host)
		heddle_try_host(bo);
	else
		heddle_try_vram(bo, HEDDLE_GOAL_USE);
	ttm_bo_unreserve(&bo->ttm);
}

static struct heddle_exec_job *take_unplaced(struct heddle_file *file, struct heddle_uses **uses)
{
	struct heddle_exec_job *job = NULL;
	struct heddle_queue *queue;

	spin_lock_irq(&file->hdev->job_lock);
	list_for_each_entry(queue, &file->long_running, file_link)
		job = job ?: heddle_exec_take_unplaced(queue, uses);
	spin_unlock_irq(&file->hdev->job_lock);
	return job;
}

/* This ends, since a queue has no more to place until the job has run. */
static void place_jobs(struct heddle_file *file)
{
	struct heddle_exec_job *job;
	struct heddle_uses *uses;

	while ((job = take_unplaced(file, &uses))) {
		/* What the last job was refused says nothing, now that it has ended. */
		WRITE_ONCE(file->tenant->refusals[false].time_ns, 0);
		for (u32 i = 0; i < uses->count; i++)
			place(file->vm, &uses->items[i]);

		/* First, so that a buffer that is closed after the job frees its memory at once. */
		heddle_uses_free(uses);
		scoped_guard(spinlock_irq, &file->hdev->job_lock)
			heddle_exec_set_placed(job, file);
		heddle_exec_job_put(job);
	}
}

static void free_spent_uses(struct heddle_file *file)
{
	struct heddle_uses *uses, *next;
	LIST_HEAD(spent);

	scoped_guard(spinlock_irq, &file->hdev->job_lock)
		list_splice_init(&file->spent_uses, &spent);

	list_for_each_entry_safe(uses, next, &spent, link)
		heddle_uses_free(uses);
}

static void pager_work(struct work_struct *work)
{
	struct heddle_file *file = container_of(work, struct heddle_file, pager_work);
	int err;

	free_spent_uses(file);
	serve_faults(file);
	place_jobs(file);

	err = heddle_preempt_resume(file);
	if (err)
		heddle_queues_fail_long_running(file, err);

	spin_lock_irq(&file->hdev->job_lock);
	if (file->may_run)
		heddle_jobs_feed(file->hdev);
	spin_unlock_irq(&file->hdev->job_lock);
}

void heddle_pager_kick(struct heddle_file *file)
{
	queue_work(file->hdev->pager_wq, &file->pager_work);
}

void heddle_pager_init(struct heddle_file *file)
{
	INIT_WORK(&file->pager_work, pager_work);
	INIT_LIST_HEAD(&file->spent_uses);
}

void heddle_pager_fini(struct heddle_file *file)
{
	cancel_work_sync(&file->pager_work);
	free_spent_uses(file);
}
