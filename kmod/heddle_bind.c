// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Changes to an address space. drm_gpuvm works out how each splits the mappings
 * that are there, and calls back for each step.
 *
 * A bind takes effect at once and never waits for jobs. A buffer that it adds gets
 * the fences of the jobs that are running, since they can now reach it. One that it
 * removes loses them once the MMU has been flushed, for then they can only fault.
 */
#include <drm/drm_print.h>

#include "heddle_args.h"
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_trace.h"
#include "heddle_vm.h"

/* An operation makes at most its own mapping, and the remains of one on each side. */
#define SPARE_MAPPINGS	3

/**
 * struct heddle_bind - one operation. All that it needs is allocated before it changes anything.
 * @vm: the address space
 * @op: what user space asked for
 * @bo: the buffer to map, or NULL
 * @vm_bo: its link to @vm
 * @spares: for drm_gpuvm's steps, which may not fail
 * @spare_count: how many are left
 * @removed: mappings that have gone, each with a reference to its buffer
 */
struct heddle_bind {
	struct heddle_vm *vm;
	const struct drm_heddle_bind_op *op;
	struct heddle_bo *bo;
	struct drm_gpuvm_bo *vm_bo;
	struct heddle_mapping *spares[SPARE_MAPPINGS];
	unsigned int spare_count;
	struct list_head removed;
};

/* Whether a buffer has a reservation of its own that needs the address space's fences. */
static bool is_external(struct heddle_vm *vm, struct drm_gem_object *gem)
{
	return drm_gpuvm_is_extobj(&vm->base, gem) && to_heddle_bo(gem)->kind != HEDDLE_BO_MANAGED;
}

static struct drm_gpuva *take_spare(struct heddle_bind *bind, u32 flags)
{
	struct heddle_mapping *mapping = bind->spares[--bind->spare_count];

	mapping->flags = flags;
	return &mapping->base;
}

static void unlink_mapping(struct heddle_bind *bind, struct drm_gpuva *va)
{
	struct drm_gpuvm_bo *vm_bo = drm_gpuvm_bo_get(va->vm_bo);
	struct drm_gem_object *gem = va->gem.obj;

	/* Freeing a buffer takes locks that may not nest in a reservation, so that comes later. */
	drm_gem_object_get(gem);
	list_add(&to_heddle_mapping(va)->link, &bind->removed);

	drm_gpuva_unlink(va);
	if (drm_gpuvm_bo_put(vm_bo) && is_external(bind->vm, gem))
		heddle_drop_fences(gem->resv, drm_gpuvm_resv(&bind->vm->base));
}

int heddle_bind_step_map(struct drm_gpuva_op *op, void *data)
{
	struct heddle_bind *bind = data;
	struct drm_gpuva *va = take_spare(bind, bind->op->flags);

	drm_gpuva_map(&bind->vm->base, va, &op->map);
	drm_gpuva_link(va, bind->vm_bo);
	return 0;
}

int heddle_bind_step_remap(struct drm_gpuva_op *op, void *data)
{
	struct drm_gpuva *old = op->remap.unmap->va;
	u32 flags = to_heddle_mapping(old)->flags;
	struct drm_gpuva *prev = op->remap.prev ? take_spare(data, flags) : NULL;
	struct drm_gpuva *next = op->remap.next ? take_spare(data, flags) : NULL;

	drm_gpuva_remap(prev, next, &op->remap);
	if (prev)
		drm_gpuva_link(prev, old->vm_bo);
	if (next)
		drm_gpuva_link(next, old->vm_bo);

	unlink_mapping(data, old);
	return 0;
}

int heddle_bind_step_unmap(struct drm_gpuva_op *op, void *data)
{
	drm_gpuva_unmap(&op->unmap);
	unlink_mapping(data, op->unmap.va);
	return 0;
}

static int reserve_fences(struct dma_resv *resv, struct dma_resv *model)
{
	struct dma_resv_iter cursor;
	struct dma_fence *fence;
	unsigned int count = 0;

	dma_resv_for_each_fence(&cursor, model, DMA_RESV_USAGE_BOOKKEEP, fence)
		count++;

	return count ? dma_resv_reserve_fences(resv, count) : 0;
}

static void copy_fences(struct dma_resv *resv, struct dma_resv *model)
{
	struct dma_resv_iter cursor;
	struct dma_fence *fence;

	dma_resv_for_each_fence(&cursor, model, DMA_RESV_USAGE_BOOKKEEP, fence)
		dma_resv_add_fence(resv, fence, DMA_RESV_USAGE_BOOKKEEP);
}

static int write_tables(struct heddle_bind *bind)
{
	const struct drm_heddle_bind_op *op = bind->op;
	struct heddle_tables *tables = &bind->vm->tables;
	struct heddle_bo *bo = bind->bo;
	int err;

	/* A managed buffer is mapped by its first fault. */
	if (!bo || bo->kind == HEDDLE_BO_MANAGED)
		return heddle_tables_unmap(tables, op->address, op->size);

	err = heddle_bo_refresh(bo);
	if (err)
		return err;

	return heddle_tables_map(tables, op->address, op->size, bo->spans, op->offset, op->flags);
}

static int map_locked(struct heddle_bind *bind)
{
	const struct drm_heddle_bind_op *op = bind->op;
	struct drm_gpuvm *gpuvm = &bind->vm->base;
	struct drm_gem_object *gem = &bind->bo->gem;
	bool external = is_external(bind->vm, gem);
	int err;

	err = external ? reserve_fences(gem->resv, drm_gpuvm_resv(gpuvm)) : 0;
	if (err)
		return err;

	bind->vm_bo = drm_gpuvm_bo_obtain_locked(gpuvm, gem);
	if (IS_ERR(bind->vm_bo))
		return PTR_ERR(bind->vm_bo);

	err = write_tables(bind);
	if (!err) {
		const struct drm_gpuvm_map_req request = {
			.map.va = { .addr = op->address, .range = op->size },
			.map.gem = { .obj = gem, .offset = op->offset },
		};

		drm_WARN_ON(gpuvm->drm, drm_gpuvm_sm_map(gpuvm, bind, &request));
		if (external) {
			drm_gpuvm_bo_extobj_add(bind->vm_bo);
			copy_fences(gem->resv, drm_gpuvm_resv(gpuvm));
		}
	}
	drm_gpuvm_bo_put(bind->vm_bo);
	return err;
}

static int unmap_locked(struct heddle_bind *bind)
{
	struct drm_gpuvm *gpuvm = &bind->vm->base;
	int err = write_tables(bind);

	if (!err)
		drm_WARN_ON(gpuvm->drm,
			    drm_gpuvm_sm_unmap(gpuvm, bind, bind->op->address, bind->op->size));

	return err;
}

/* Locks the address space, the new buffer, and those that it replaces. */
static int lock_all(struct heddle_bind *bind, struct drm_exec *exec)
{
	struct drm_gpuvm *gpuvm = &bind->vm->base;
	int err = 0;

	drm_exec_until_all_locked(exec) {
		err = drm_gpuvm_prepare_vm(gpuvm, exec, 0) ?:
		      drm_gpuvm_prepare_range(gpuvm, exec, bind->op->address, bind->op->size, 0);
		if (!err && bind->bo)
			err = drm_exec_lock_obj(exec, &bind->bo->gem);

		drm_exec_retry_on_contention(exec);
		if (err)
			break;
	}
	return err;
}

static int lock_and_apply(struct heddle_bind *bind)
{
	struct drm_exec exec;
	u64 room = 0;
	int err;

	do {
		drm_exec_init(&exec, DRM_EXEC_IGNORE_DUPLICATES, 2);
		err = lock_all(bind, &exec) ?: bind->bo ? map_locked(bind) : unmap_locked(bind);
		drm_exec_fini(&exec);
	} while (heddle_tables_retry(&bind->vm->tables, &err, &room));

	/* The caller cannot repeat the operations that are done, so the call may not restart. */
	return err == -ERESTARTSYS ? -EINTR : err;
}

static int prepare(struct heddle_bind *bind, struct drm_file *file)
{
	const struct drm_heddle_bind_op *op = bind->op;
	struct drm_gem_object *gem;

	for (; bind->spare_count < SPARE_MAPPINGS; bind->spare_count++) {
		struct heddle_mapping *spare = kzalloc(sizeof(*spare), GFP_KERNEL_ACCOUNT);

		if (!spare)
			return -ENOMEM;

		bind->spares[bind->spare_count] = spare;
	}
	if (op->op == DRM_HEDDLE_BIND_UNMAP)
		return 0;

	gem = drm_gem_object_lookup(file, op->handle);
	if (!gem)
		return -ENOENT;

	bind->bo = to_heddle_bo(gem);
	/* Root can pass even a private buffer to another file, by its global name. */
	if (bind->bo->resv_owner && drm_gpuvm_is_extobj(&bind->vm->base, gem))
		return -EINVAL;

	return heddle_check_map_target(op, gem->size, bind->bo->read_only);
}

static void clean_up(struct heddle_bind *bind)
{
	struct heddle_mapping *mapping, *next;

	list_for_each_entry_safe(mapping, next, &bind->removed, link) {
		drm_gem_object_put(mapping->base.gem.obj);
		kfree(mapping);
	}
	while (bind->spare_count)
		kfree(bind->spares[--bind->spare_count]);
	if (bind->bo)
		drm_gem_object_put(&bind->bo->gem);
}

/* An operation that fails changes no mapping. */
static int apply_op(struct heddle_vm *vm, struct drm_file *file,
		    const struct drm_heddle_bind_op *op)
{
	struct heddle_bind bind = { .vm = vm, .op = op, .removed = LIST_HEAD_INIT(bind.removed) };
	int err;

	err = heddle_check_bind_op(op) ?: prepare(&bind, file);
	if (!err) {
		heddle_mirror_forget(vm, op->address, op->size);
		err = lock_and_apply(&bind);
	}
	clean_up(&bind);
	return err;
}

/* Applies @ops in order until one fails, and counts in @done those that did not. */
int heddle_vm_bind(struct heddle_vm *vm, struct drm_file *file,
		   const struct drm_heddle_bind_op *ops, u32 count, u32 *done)
{
	int err = 0;

	guard(mutex)(&vm->lock);

	for (*done = 0; *done < count; ++*done) {
		err = fatal_signal_pending(current) ? -EINTR : apply_op(vm, file, &ops[*done]);
		trace_heddle_bind(vm->tables.file->hdev, &ops[*done], err);
		if (err)
			break;

		cond_resched();
	}
	return err;
}
