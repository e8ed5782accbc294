// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers in host memory. Their pages stay in place, and can be mapped as ordinary ones. */
#include <linux/dma-mapping.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_file.h"

static void host_free(struct drm_gem_object *gem)
{
	struct heddle_bo *bo = to_heddle_bo(gem);
	struct drm_gem_object *resv_owner = bo->resv_owner;

	heddle_dma_release(&to_heddle_device(gem->dev)->mappings, &bo->dma);
	heddle_spans_fini(&bo->fixed_spans);
	if (bo->sgt) {
		sg_free_table(bo->sgt);
		kfree(bo->sgt);
		drm_gem_shmem_unpin(&bo->shmem);
	}
	drm_gem_shmem_free(&bo->shmem);
	drm_gem_object_put(resv_owner);
}

static const struct drm_gem_object_funcs host_funcs = {
	.free = host_free,
	.print_info = drm_gem_shmem_object_print_info,
	.export = heddle_bo_export,
	.pin = drm_gem_shmem_object_pin,
	.unpin = drm_gem_shmem_object_unpin,
	.get_sg_table = drm_gem_shmem_object_get_sg_table,
	.vmap = drm_gem_shmem_object_vmap,
	.vunmap = drm_gem_shmem_object_vunmap,
	.mmap = heddle_mmap_host,
	.vm_ops = &heddle_host_vm_ops,
};

struct drm_gem_object *heddle_bo_alloc_shmem(struct drm_device *drm, size_t size)
{
	struct heddle_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL_ACCOUNT);

	if (!bo)
		return ERR_PTR(-ENOMEM);

	bo->kind = HEDDLE_BO_HOST;
	bo->spans = &bo->fixed_spans;
	bo->gem.funcs = &host_funcs;
	return &bo->gem;
}

static void unmap_pages(struct heddle_dma *dma)
{
	struct heddle_bo *bo = container_of(dma, struct heddle_bo, dma);

	dma_unmap_sgtable(bo->gem.dev->dev, bo->sgt, DMA_BIDIRECTIONAL, 0);
}

/* The helper could map them too, but only until the buffer's end, and an unbind may be sooner. */
static int map_pages(struct heddle_bo *bo)
{
	struct sg_table *sgt;
	int err;

	err = drm_gem_shmem_pin(&bo->shmem);
	if (err)
		return err;

	sgt = drm_gem_shmem_get_sg_table(&bo->shmem);
	if (IS_ERR(sgt)) {
		drm_gem_shmem_unpin(&bo->shmem);
		return PTR_ERR(sgt);
	}

	bo->sgt = sgt;
	err = dma_map_sgtable(bo->gem.dev->dev, sgt, DMA_BIDIRECTIONAL, 0);
	if (err)
		return err;

	heddle_dma_track(&to_heddle_device(bo->gem.dev)->mappings, &bo->dma, unmap_pages);
	return heddle_spans_from_sgt(&bo->fixed_spans, sgt, bo->gem.size);
}

struct drm_gem_object *heddle_bo_create_host(struct heddle_file *file, u64 size, u32 flags)
{
	struct drm_gem_shmem_object *shmem;
	struct heddle_bo *bo;
	int err;

	/* Refuse now what could only fail after emptying every cache. */
	if (size >> PAGE_SHIFT > si_mem_available())
		return ERR_PTR(-ENOMEM);

	shmem = drm_gem_shmem_create(&file->hdev->drm, size);
	/* Not its own error: shmem says -ENOSPC when it has no memory for an inode. */
	if (IS_ERR(shmem))
		return ERR_PTR(-ENOMEM);

	bo = to_heddle_bo(&shmem->base);
	err = map_pages(bo);
	if (err) {
		drm_gem_object_put(&bo->gem);
		return ERR_PTR(err);
	}

	if (flags & DRM_HEDDLE_BO_PRIVATE)
		heddle_bo_make_private(bo, file);

	return &bo->gem;
}
