// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Other devices' dma-bufs as buffers.
 *
 * The driver is a dynamic importer, and pins nothing. To move a buffer, its exporter
 * calls on_move() and then waits for the fences on the reservation that they share.
 * That is an eviction like any other: the next job maps the buffer anew.
 */
#include <drm/drm_drv.h>
#include <drm/drm_gpuvm.h>
#include <linux/dma-buf.h>

#include "heddle_bo.h"
#include "heddle_device.h"

static void on_move(struct dma_buf_attachment *attachment)
{
	struct heddle_bo *bo = attachment->importer_priv;

	bo->spans = NULL;
	drm_gpuvm_bo_gem_evict(&bo->gem, true);
}

static const struct dma_buf_attach_ops import_ops = {
	.allow_peer2peer = true,
	.invalidate_mappings = on_move,
};

static void unmap(struct heddle_bo *bo)
{
	if (bo->sgt)
		dma_buf_unmap_attachment(bo->gem.import_attach, bo->sgt, DMA_BIDIRECTIONAL);

	bo->sgt = NULL;
	bo->spans = NULL;
	heddle_spans_fini(&bo->fixed_spans);
}

/* The exporter's move may still be under way, and so may the jobs that it waits for. */
static int await_move(struct heddle_bo *bo)
{
	return min(dma_resv_wait_timeout(bo->gem.resv, DMA_RESV_USAGE_KERNEL, true,
					 MAX_SCHEDULE_TIMEOUT), 0L);
}

static int remap(struct heddle_bo *bo)
{
	struct sg_table *sgt;
	int err;

	unmap(bo);
	sgt = dma_buf_map_attachment(bo->gem.import_attach, DMA_BIDIRECTIONAL);
	if (IS_ERR(sgt))
		return PTR_ERR(sgt);

	bo->sgt = sgt;
	err = await_move(bo) ?: heddle_spans_from_sgt(&bo->fixed_spans, sgt, bo->gem.size);
	if (!err)
		bo->spans = &bo->fixed_spans;

	return err;
}

int heddle_bo_refresh(struct heddle_bo *bo)
{
	int err, cookie;

	dma_resv_assert_held(bo->gem.resv);

	if (bo->kind != HEDDLE_BO_IMPORTED || bo->spans)
		return 0;
	if (!drm_dev_enter(bo->gem.dev, &cookie))
		return -ENODEV;

	err = await_move(bo) ?: remap(bo);
	drm_dev_exit(cookie);
	return err;
}

static void detach(struct heddle_dma *dma)
{
	struct heddle_bo *bo = container_of(dma, struct heddle_bo, dma);

	dma_resv_lock(bo->gem.resv, NULL);
	unmap(bo);
	dma_resv_unlock(bo->gem.resv);

	dma_buf_detach(bo->dma_buf, bo->gem.import_attach);
	bo->gem.import_attach = NULL;
}

static void import_free(struct drm_gem_object *gem)
{
	struct heddle_bo *bo = to_heddle_bo(gem);

	heddle_dma_release(&to_heddle_device(gem->dev)->dma_bufs, &bo->dma);
	drm_gem_object_release(gem);
	/* Last, since the object has borrowed its reservation. */
	dma_buf_put(bo->dma_buf);
	kfree(bo);
}

static const struct drm_gem_object_funcs import_funcs = {
	.free = import_free,
	.export = heddle_bo_export,
};

static int attach(struct heddle_bo *bo)
{
	struct dma_buf_attachment *attachment;
	int err;

	attachment = dma_buf_dynamic_attach(bo->dma_buf, bo->gem.dev->dev, &import_ops, bo);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);

	bo->gem.import_attach = attachment;
	heddle_dma_track(&to_heddle_device(bo->gem.dev)->dma_bufs, &bo->dma, detach);

	dma_resv_lock(bo->gem.resv, NULL);
	err = heddle_bo_refresh(bo);
	dma_resv_unlock(bo->gem.resv);
	return err;
}

/*
 * A reference to the buffer that the card already has for a dma-buf, or NULL. Two would
 * share a reservation, and unbinding one would take away the fences that the other needs.
 */
static struct drm_gem_object *find_buffer(struct heddle_device *hdev, struct dma_buf *source)
{
	struct drm_gem_object *own = heddle_bo_exported_as(source);
	struct heddle_bo *bo;

	if (own && own->dev == &hdev->drm) {
		drm_gem_object_get(own);
		return own;
	}

	guard(mutex)(&hdev->dma_bufs.lock);
	list_for_each_entry(bo, &hdev->dma_bufs.entries, dma.link) {
		if (bo->dma_buf == source && kref_get_unless_zero(&bo->gem.refcount))
			return &bo->gem;
	}
	return NULL;
}

/* The DRM core makes one such call for a card at a time. */
struct drm_gem_object *heddle_bo_import(struct drm_device *drm, struct dma_buf *source)
{
	struct drm_gem_object *known = find_buffer(to_heddle_device(drm), source);
	struct heddle_bo *bo;
	int err;

	if (known)
		return known;

	bo = kzalloc(sizeof(*bo), GFP_KERNEL_ACCOUNT);
	if (!bo)
		return ERR_PTR(-ENOMEM);

	get_dma_buf(source);
	bo->kind = HEDDLE_BO_IMPORTED;
	bo->dma_buf = source;
	bo->gem.funcs = &import_funcs;
	bo->gem.resv = source->resv;
	drm_gem_private_object_init(drm, &bo->gem, PAGE_ALIGN(source->size));

	err = attach(bo);
	if (err) {
		drm_gem_object_put(&bo->gem);
		return ERR_PTR(err);
	}
	return &bo->gem;
}
