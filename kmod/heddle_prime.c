// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Buffers that cross to and from other devices, as dma-bufs.
 *
 * A buffer is pinned while another device has it mapped. If that device can do
 * peer-to-peer DMA, it is pinned in VRAM and reached through the BAR. Otherwise,
 * or once half of VRAM is pinned, it is pinned in host memory.
 *
 * When a card goes, another may get its BAR's addresses. So the exporter then
 * revokes its buffers, and an importing card unmaps them.
 */
#include <drm/drm_drv.h>
#include <drm/drm_gpuvm.h>
#include <drm/drm_prime.h>
#include <drm/ttm/ttm_tt.h>
#include <linux/dma-buf.h>
#include <linux/pci-p2pdma.h>
#include <linux/pm_runtime.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_drv.h"
#include "heddle_placement.h"

/* An entry of a scatterlist has a 32-bit length. */
#define LONGEST_ENTRY	SZ_1G

/* Linux knows few host bridges to forward such traffic. The one that has these cards does. */
static int attach(struct dma_buf *dma_buf, struct dma_buf_attachment *attachment)
{
	struct drm_gem_object *gem = dma_buf->priv;

	if (attachment->dev->driver != &heddle_pci_driver.driver &&
	    pci_p2pdma_distance(to_pci_dev(gem->dev->dev), attachment->dev, false) < 0)
		attachment->peer2peer = false;

	return 0;
}

static int place_for_pin(struct heddle_bo *bo, bool peer_to_peer)
{
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);
	bool fits = atomic64_add_return(bo->gem.size, &hdev->pinned_vram) <=
		    hdev->info.vram_size / 2;
	int err = 0;

	if (peer_to_peer && fits)
		heddle_try_vram(bo, HEDDLE_GOAL_USE);
	else
		err = heddle_place(bo, HEDDLE_GOAL_HOST);

	if (err || !bo->in_vram)
		atomic64_sub(bo->gem.size, &hdev->pinned_vram);

	return err;
}

static int pin(struct dma_buf_attachment *attachment)
{
	struct heddle_bo *bo = to_heddle_bo(attachment->dmabuf->priv);
	int err = 0;

	if (!bo->ttm.pin_count)
		err = place_for_pin(bo, attachment->peer2peer);
	else if (bo->in_vram && !attachment->peer2peer)
		err = -EINVAL; /* dma-buf would warn of -EBUSY */

	if (!err)
		ttm_bo_pin(&bo->ttm);

	return err;
}

static void unpin(struct dma_buf_attachment *attachment)
{
	struct heddle_bo *bo = to_heddle_bo(attachment->dmabuf->priv);

	ttm_bo_unpin(&bo->ttm);
	if (!bo->ttm.pin_count && bo->in_vram)
		atomic64_sub(bo->gem.size, &to_heddle_device(bo->gem.dev)->pinned_vram);
}

/* VRAM has no struct page, so its entries have bus addresses only. */
static void unmap(struct dma_buf_attachment *attachment, struct sg_table *sgt,
		  enum dma_data_direction direction)
{
	struct scatterlist *sg;
	unsigned int i;

	if (sg_page(sgt->sgl)) {
		dma_unmap_sgtable(attachment->dev, sgt, direction, DMA_ATTR_SKIP_CPU_SYNC);
	} else {
		for_each_sgtable_dma_sg(sgt, sg, i)
			dma_unmap_resource(attachment->dev, sg_dma_address(sg), sg_dma_len(sg),
					   direction, DMA_ATTR_SKIP_CPU_SYNC);
	}
	sg_free_table(sgt);
	kfree(sgt);
}

static struct sg_table *map_bar(struct dma_buf_attachment *attachment, struct heddle_bo *bo,
				enum dma_data_direction direction)
{
	phys_addr_t bar = to_heddle_device(bo->gem.dev)->vram_phys;
	struct sg_table *sgt = kzalloc(sizeof(*sgt), GFP_KERNEL);
	unsigned int count = 0;
	struct scatterlist *sg;
	u64 done, size;

	for (unsigned int i = 0; i < bo->spans->count; i++)
		count += DIV_ROUND_UP(bo->spans->items[i].size, LONGEST_ENTRY);

	if (!sgt || sg_alloc_table(sgt, count, GFP_KERNEL)) {
		kfree(sgt);
		return ERR_PTR(-ENOMEM);
	}

	sgt->nents = 0;
	for (done = 0, sg = sgt->sgl; sg; done += size, sg = sg_next(sg)) {
		phys_addr_t start;

		size = LONGEST_ENTRY;
		start = bar + heddle_spans_find(bo->spans, done, &size);
		sg_dma_len(sg) = size;
		sg_dma_address(sg) = dma_map_resource(attachment->dev, start, size, direction,
						      DMA_ATTR_SKIP_CPU_SYNC);
		if (dma_mapping_error(attachment->dev, sg_dma_address(sg))) {
			unmap(attachment, sgt, direction);
			return ERR_PTR(-ENOMEM);
		}
		sgt->nents++;
	}
	return sgt;
}

static struct sg_table *map_pages(struct dma_buf_attachment *attachment, struct heddle_bo *bo,
				  enum dma_data_direction direction)
{
	struct ttm_tt *tt = bo->ttm.ttm;
	struct sg_table *sgt = drm_prime_pages_to_sg(bo->gem.dev, tt->pages, tt->num_pages);
	int err;

	if (IS_ERR(sgt))
		return sgt;

	err = dma_map_sgtable(attachment->dev, sgt, direction, DMA_ATTR_SKIP_CPU_SYNC);
	if (err) {
		sg_free_table(sgt);
		kfree(sgt);
		return ERR_PTR(err);
	}
	return sgt;
}

/* An importer that has not pinned the buffer could not be told of its moves in time. */
static struct sg_table *map(struct dma_buf_attachment *attachment,
			    enum dma_data_direction direction)
{
	struct heddle_bo *bo = to_heddle_bo(attachment->dmabuf->priv);
	struct sg_table *sgt;
	int err;

	if (drm_dev_is_unplugged(bo->gem.dev))
		return ERR_PTR(-ENODEV);

	err = pin(attachment);
	if (err)
		return ERR_PTR(err);

	sgt = bo->in_vram ? map_bar(attachment, bo, direction) : map_pages(attachment, bo, direction);
	if (IS_ERR(sgt))
		unpin(attachment);

	return sgt;
}

static void unmap_and_unpin(struct dma_buf_attachment *attachment, struct sg_table *sgt,
			    enum dma_data_direction direction)
{
	unmap(attachment, sgt, direction);
	unpin(attachment);
}

static void revoke(struct heddle_dma *dma)
{
	struct heddle_bo *bo = container_of(dma, struct heddle_bo, dma);

	dma_resv_lock(bo->gem.resv, NULL);
	if (bo->ttm.pin_count && bo->in_vram) {
		dma_buf_invalidate_mappings(bo->dma_buf);
		dma_resv_wait_timeout(bo->gem.resv, DMA_RESV_USAGE_BOOKKEEP, false,
				      MAX_SCHEDULE_TIMEOUT);
	}
	dma_resv_unlock(bo->gem.resv);
}

static void release(struct dma_buf *dma_buf)
{
	struct heddle_bo *bo = to_heddle_bo(dma_buf->priv);
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);

	heddle_dma_release(&hdev->dma_bufs, &bo->dma);
	heddle_let_card_sleep(hdev);
	drm_gem_dmabuf_release(dma_buf);
}

static const struct dma_buf_ops movable_ops = {
	.attach = attach,
	.pin = pin,
	.unpin = unpin,
	.map_dma_buf = map,
	.unmap_dma_buf = unmap_and_unpin,
	.release = release,
	.mmap = drm_gem_dmabuf_mmap,
};

static struct dma_buf *export_movable(struct heddle_bo *bo, int flags)
{
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);
	struct dma_buf_export_info info = {
		.exp_name = KBUILD_MODNAME,
		.owner = THIS_MODULE,
		.ops = &movable_ops,
		.size = bo->gem.size,
		.flags = flags,
		.resv = bo->gem.resv,
		.priv = &bo->gem,
	};
	struct dma_buf *dma_buf = drm_gem_dmabuf_export(&hdev->drm, &info);

	if (IS_ERR(dma_buf))
		return dma_buf;

	/* Like a file, it reaches VRAM with no call to the driver. The caller's file is open. */
	pm_runtime_get_noresume(hdev->drm.dev);
	/* If the export before this one failed half way, its release may still be to come. */
	heddle_dma_release(&hdev->dma_bufs, &bo->dma);
	bo->dma_buf = dma_buf;
	heddle_dma_track(&hdev->dma_bufs, &bo->dma, revoke);
	return dma_buf;
}

struct dma_buf *heddle_bo_export(struct drm_gem_object *gem, int flags)
{
	struct heddle_bo *bo = to_heddle_bo(gem);

	if (bo->kind == HEDDLE_BO_MOVABLE && !bo->resv_owner)
		return export_movable(bo, flags);
	if (bo->kind == HEDDLE_BO_HOST && !bo->resv_owner)
		return drm_gem_prime_export(gem, flags);

	return ERR_PTR(-EOPNOTSUPP);
}

/**
 * struct heddle_import - an imported buffer
 * @bo: the base object
 * @sgt: the exporter's mapping of it for this card
 */
struct heddle_import {
	struct heddle_bo bo;
	struct sg_table *sgt;
};

/* The buffer is pinned, so this means that it is gone. The exporter waits for our fences next. */
static void on_revoke(struct dma_buf_attachment *attachment)
{
	struct heddle_bo *bo = attachment->importer_priv;

	bo->spans = NULL;
	drm_gpuvm_bo_gem_evict(&bo->gem, true);
}

static const struct dma_buf_attach_ops import_ops = {
	.allow_peer2peer = true,
	.invalidate_mappings = on_revoke,
};

static void detach(struct heddle_dma *dma)
{
	struct heddle_import *import = container_of(dma, struct heddle_import, bo.dma);
	struct dma_buf_attachment *attachment = import->bo.gem.import_attach;

	if (import->sgt) {
		dma_resv_lock(attachment->dmabuf->resv, NULL);
		dma_buf_unmap_attachment(attachment, import->sgt, DMA_BIDIRECTIONAL);
		dma_buf_unpin(attachment);
		dma_resv_unlock(attachment->dmabuf->resv);
	}
	dma_buf_detach(attachment->dmabuf, attachment);
	import->bo.gem.import_attach = NULL;
}

static void import_free(struct drm_gem_object *gem)
{
	struct heddle_bo *bo = to_heddle_bo(gem);

	heddle_dma_release(&to_heddle_device(gem->dev)->dma_bufs, &bo->dma);
	heddle_spans_fini(&bo->fixed_spans);
	drm_gem_object_release(gem);
	/* Last, since the object has borrowed its reservation. */
	dma_buf_put(bo->dma_buf);
	kfree(container_of(bo, struct heddle_import, bo));
}

static const struct drm_gem_object_funcs import_funcs = {
	.free = import_free,
	.export = heddle_bo_export,
};

static int map_import(struct heddle_import *import, struct dma_buf_attachment *attachment)
{
	struct heddle_bo *bo = &import->bo;
	struct sg_table *sgt;
	long err;

	err = dma_buf_pin(attachment);
	if (err)
		return err;

	sgt = dma_buf_map_attachment(attachment, DMA_BIDIRECTIONAL);
	if (IS_ERR(sgt)) {
		dma_buf_unpin(attachment);
		return PTR_ERR(sgt);
	}
	import->sgt = sgt;
	bo->spans = &bo->fixed_spans;

	/* The exporter's move to that place may not have finished. */
	err = dma_resv_wait_timeout(bo->gem.resv, DMA_RESV_USAGE_KERNEL, true,
				    MAX_SCHEDULE_TIMEOUT);
	return err < 0 ? err : heddle_spans_from_sgt(&bo->fixed_spans, sgt, bo->gem.size);
}

static int attach_import(struct heddle_import *import)
{
	struct heddle_bo *bo = &import->bo;
	struct dma_buf_attachment *attachment;
	int err;

	attachment = dma_buf_dynamic_attach(bo->dma_buf, bo->gem.dev->dev, &import_ops, bo);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);

	bo->gem.import_attach = attachment;
	heddle_dma_track(&to_heddle_device(bo->gem.dev)->dma_bufs, &bo->dma, detach);

	dma_resv_lock(bo->gem.resv, NULL);
	err = map_import(import, attachment);
	dma_resv_unlock(bo->gem.resv);
	return err;
}

/* A buffer of this card's own comes back as it is. */
static struct drm_gem_object *own_buffer(struct drm_device *drm, struct dma_buf *source)
{
	bool is_gem = source->ops->release == drm_gem_dmabuf_release || source->ops == &movable_ops;
	struct drm_gem_object *gem = source->priv;

	return is_gem && gem->dev == drm ? gem : NULL;
}

struct drm_gem_object *heddle_bo_import(struct drm_device *drm, struct dma_buf *source)
{
	struct drm_gem_object *gem = own_buffer(drm, source);
	struct heddle_import *import;
	int err;

	if (gem) {
		drm_gem_object_get(gem);
		return gem;
	}

	import = kzalloc(sizeof(*import), GFP_KERNEL_ACCOUNT);
	if (!import)
		return ERR_PTR(-ENOMEM);

	get_dma_buf(source);
	import->bo.kind = HEDDLE_BO_IMPORTED;
	import->bo.dma_buf = source;
	gem = &import->bo.gem;
	gem->funcs = &import_funcs;
	gem->resv = source->resv;
	drm_gem_private_object_init(drm, gem, PAGE_ALIGN(source->size));

	err = attach_import(import);
	if (err) {
		drm_gem_object_put(gem);
		return ERR_PTR(err);
	}
	return gem;
}
