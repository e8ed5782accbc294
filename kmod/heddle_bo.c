// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The birth and death of buffers that can move. Their moves are in heddle_ttm.c. */
#include <drm/drm_gem_ttm_helper.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_exec.h"
#include "heddle_file.h"
#include "heddle_placement.h"
#include "heddle_vm.h"

void heddle_bo_make_private(struct heddle_bo *bo, struct heddle_file *file)
{
	bo->resv_owner = drm_gpuvm_resv_obj(&file->vm->base);
	drm_gem_object_get(bo->resv_owner);
	bo->gem.resv = bo->resv_owner->resv;
}

/* TTM calls this once CPU mappings have let go too, and the buffer's fences have signalled. */
static void destroy(struct ttm_buffer_object *ttm)
{
	struct heddle_bo *bo = to_heddle_bo(&ttm->base);

	drm_gem_object_release(&bo->gem);
	drm_gem_object_put(bo->resv_owner);
	heddle_exec_job_put(bo->last_job);
	heddle_tenant_put(bo->owner);
	kfree(bo);
}

static void movable_free(struct drm_gem_object *gem)
{
	ttm_bo_fini(&to_heddle_bo(gem)->ttm);
}

static const struct drm_gem_object_funcs movable_funcs = {
	.free = movable_free,
	.print_info = drm_gem_ttm_print_info,
	.export = heddle_bo_export,
	.mmap = heddle_mmap_movable,
	.vm_ops = &heddle_movable_vm_ops,
};

static struct heddle_bo *alloc_bo(struct heddle_file *file, u64 size)
{
	struct heddle_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL_ACCOUNT);

	if (!bo)
		return NULL;

	bo->gem.funcs = &movable_funcs;
	drm_gem_private_object_init(&file->hdev->drm, &bo->gem, size);
	bo->owner = heddle_tenant_get(file->tenant);
	bo->used_ns = ktime_get_ns();
	return bo;
}

/* Gives the buffer its first memory. On failure TTM destroys it. */
static int place_first(struct heddle_bo *bo, enum heddle_goal goal)
{
	struct dma_resv *shared = bo->resv_owner ? bo->resv_owner->resv : NULL;
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);
	struct heddle_placement placement;
	int err;

	if (shared)
		dma_resv_lock(shared, NULL);

	heddle_placement_init(&placement, bo, goal);
	err = ttm_bo_init_reserved(&hdev->ttm, &bo->ttm, ttm_bo_type_device, &placement.base, 0,
				   &placement.context, NULL, shared, destroy);
	if (!err) {
		heddle_placement_done(&placement, bo);
		ttm_bo_unreserve(&bo->ttm);
	} else if (shared) {
		dma_resv_unlock(shared);
	}
	return err;
}

struct drm_gem_object *heddle_bo_create_movable(struct heddle_file *file, u64 size, u32 flags)
{
	struct heddle_bo *bo;
	int err;

	if (size > file->hdev->info.vram_size)
		return ERR_PTR(-ENOMEM);

	bo = alloc_bo(file, size);
	if (!bo)
		return ERR_PTR(-ENOMEM);

	/* A managed buffer keeps a reservation of its own, which never gets a fence. */
	if (flags & DRM_HEDDLE_BO_MANAGED)
		bo->kind = HEDDLE_BO_MANAGED;
	else if (flags & DRM_HEDDLE_BO_PRIVATE)
		heddle_bo_make_private(bo, file);

	err = place_first(bo, bo->kind == HEDDLE_BO_MANAGED ? HEDDLE_GOAL_NOWHERE :
							      HEDDLE_GOAL_NEW);
	return err ? ERR_PTR(err) : &bo->gem;
}

/* Tables are too small to be buffers, so a buffer claims the room and leaves it again. */
int heddle_bo_make_room(struct heddle_file *file, u64 size)
{
	struct heddle_bo *bo = alloc_bo(file, size);
	int err = bo ? place_first(bo, HEDDLE_GOAL_TABLES) : -ENOMEM;

	if (!err)
		drm_gem_object_put(&bo->gem);

	return err;
}
