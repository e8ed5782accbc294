// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A file's address space, and keeping its page tables true while buffers move.
 *
 * A job may touch any buffer that is bound. So each job's fence, or the preempt
 * fence of the long-running ones, is on the reservation of every such buffer, and
 * a move waits for it. The move also marks the buffer's drm_gpuvm_bo as evicted.
 * From then on the tables point at the old place, which is harmless: no job starts
 * or resumes before heddle_vm_lock_valid() has bound such buffers anew.
 *
 * Private buffers share the address space's reservation. The others are what
 * drm_gpuvm calls external, and each takes a lock of its own. Managed buffers are
 * neither: they are unmapped before they move, and a fault maps them again.
 */
#include <drm/drm_debugfs.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_placement.h"
#include "heddle_vm.h"

static struct heddle_vm *to_heddle_vm(struct drm_gpuvm *base)
{
	return container_of(base, struct heddle_vm, base);
}

void heddle_drop_fences(struct dma_resv *resv, struct dma_resv *model)
{
	struct dma_fence *signalled = dma_fence_get_stub();
	struct dma_resv_iter cursor;
	struct dma_fence *fence;

	dma_resv_for_each_fence(&cursor, model, DMA_RESV_USAGE_BOOKKEEP, fence)
		dma_resv_replace_fences(resv, fence->context, signalled, DMA_RESV_USAGE_BOOKKEEP);

	dma_fence_put(signalled);
}

/* Points all of a buffer's mappings in one address space at @spans, or at nothing. */
static int rebind(struct drm_gpuvm_bo *vm_bo, const struct heddle_spans *spans)
{
	struct heddle_tables *tables = &to_heddle_vm(vm_bo->vm)->tables;
	struct drm_gpuva *va;
	int err;

	dma_resv_assert_held(vm_bo->obj->resv);

	drm_gpuvm_bo_for_each_va(va, vm_bo) {
		if (spans)
			err = heddle_tables_map(tables, va->va.addr, va->va.range, spans,
						va->gem.offset, to_heddle_mapping(va)->flags);
		else
			err = heddle_tables_unmap(tables, va->va.addr, va->va.range);
		if (err)
			return err;
	}
	return 0;
}

static int rebind_everywhere(struct heddle_bo *bo, const struct heddle_spans *spans)
{
	struct drm_gpuvm_bo *vm_bo;
	int err = 0;

	drm_gem_for_each_gpuvm_bo(vm_bo, &bo->gem)
		err = err ?: rebind(vm_bo, spans);

	return err;
}

int heddle_vm_map_managed(struct heddle_bo *bo)
{
	return rebind_everywhere(bo, bo->spans);
}

void heddle_vm_unmap_managed(struct heddle_bo *bo)
{
	WARN_ON(rebind_everywhere(bo, NULL));
}

/* The card reaches an evicted buffer where it is, so nothing has to move for this. */
static int validate(struct drm_gpuvm_bo *vm_bo, struct drm_exec *exec)
{
	struct heddle_bo *bo = to_heddle_bo(vm_bo->obj);
	int err = heddle_bo_refresh(bo);

	/* An import whose exporter has gone is unmapped, and only jobs that touch it fail. */
	if (!err || err == -ENODEV)
		err = rebind(vm_bo, bo->spans);
	if (!err)
		drm_gpuvm_bo_evict(vm_bo, false);

	return err;
}

/**
 * heddle_vm_lock_valid() - makes an address space fit for a job
 * @vm: the address space
 * @exec: receives the locks of it and all its buffers, each with room for a fence
 *
 * On success the caller adds its fence, and ends with drm_gpuvm_exec_unlock().
 *
 * Return: 0, or a negative errno with nothing locked.
 */
int heddle_vm_lock_valid(struct heddle_vm *vm, struct drm_gpuvm_exec *exec)
{
	u64 room = 0;
	int err;

	do {
		*exec = (struct drm_gpuvm_exec){
			.vm = &vm->base,
			.flags = DRM_EXEC_INTERRUPTIBLE_WAIT | DRM_EXEC_IGNORE_DUPLICATES,
			.num_fences = 1,
		};
		err = drm_gpuvm_exec_lock(exec);
		if (err)
			return err;

		err = drm_gpuvm_exec_validate(exec);
		if (err)
			drm_gpuvm_exec_unlock(exec);
	} while (heddle_tables_retry(&vm->tables, &err, &room));

	return err;
}

/* An ordinary job names no buffers. So now and then, all that are evicted may come back. */
void heddle_vm_recall(struct heddle_vm *vm)
{
	u64 now_ns = ktime_get_ns();
	struct drm_gpuva *va;

	if (now_ns < READ_ONCE(vm->recalled_ns) + HEDDLE_RESIDENCY_PERIOD_NS)
		return;

	guard(mutex)(&vm->lock);

	drm_gpuvm_for_each_va(va, &vm->base) {
		struct heddle_bo *bo = to_heddle_bo(va->gem.obj);

		if (bo->kind != HEDDLE_BO_MOVABLE || !heddle_wants_vram(bo, now_ns))
			continue;
		if (dma_resv_lock_interruptible(bo->gem.resv, NULL))
			break;

		heddle_try_vram(bo, HEDDLE_GOAL_RETURN);
		ttm_bo_unreserve(&bo->ttm);
	}
	WRITE_ONCE(vm->recalled_ns, ktime_get_ns());
}

u64 heddle_vm_root_table(const struct heddle_vm *vm)
{
	return vm->tables.pt.root->vram_offset;
}

int heddle_vm_show(struct heddle_vm *vm, struct seq_file *m)
{
	guard(mutex)(&vm->lock);
	return drm_debugfs_gpuva_info(m, &vm->base);
}

static void free_vm(struct drm_gpuvm *base)
{
	kfree(to_heddle_vm(base));
}

static const struct drm_gpuvm_ops heddle_gpuvm_ops = {
	.vm_free = free_vm,
	.vm_bo_validate = validate,
	.sm_step_map = heddle_bind_step_map,
	.sm_step_remap = heddle_bind_step_remap,
	.sm_step_unmap = heddle_bind_step_unmap,
};

struct heddle_vm *heddle_vm_create(struct heddle_file *file)
{
	struct heddle_vm *vm = kzalloc(sizeof(*vm), GFP_KERNEL_ACCOUNT);
	struct drm_device *drm = &file->hdev->drm;
	struct drm_gem_object *resv_owner;
	int err;

	if (!vm)
		return ERR_PTR(-ENOMEM);

	resv_owner = drm_gpuvm_resv_object_alloc(drm);
	if (!resv_owner) {
		kfree(vm);
		return ERR_PTR(-ENOMEM);
	}

	mutex_init(&vm->lock);
	heddle_mirror_init(&vm->mirror);
	drm_gpuvm_init(&vm->base, DRM_HEDDLE_NAME, 0, drm, resv_owner, 0, HEDDLE_VA_DEVICE_END,
		       0, 0, &heddle_gpuvm_ops);
	drm_gem_object_put(resv_owner);

	err = heddle_tables_init(&vm->tables, file);
	if (err) {
		heddle_vm_destroy(vm);
		return ERR_PTR(err);
	}
	return vm;
}

/* The file's queues must be gone, and so all of its fences have signalled. */
void heddle_vm_destroy(struct heddle_vm *vm)
{
	struct drm_gpuva *va, *next;

	heddle_mirror_fini(vm);

	drm_gpuvm_for_each_va_safe(va, next, &vm->base) {
		struct drm_gem_object *gem = va->gem.obj;

		drm_gem_object_get(gem);
		dma_resv_lock(gem->resv, NULL);
		drm_gpuva_unlink(va);
		dma_resv_unlock(gem->resv);
		drm_gem_object_put(gem);

		drm_gpuva_remove(va);
		kfree(to_heddle_mapping(va));
	}

	heddle_tables_fini(&vm->tables);
	mutex_destroy(&vm->lock);
	drm_gpuvm_put(&vm->base);
}
