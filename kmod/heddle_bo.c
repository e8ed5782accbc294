// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers in VRAM and in shmem, and imported ones. */
#include <drm/drm_prime.h>
#include <linux/bsearch.h>
#include <linux/dma-buf.h>

#include "heddle_bo.h"
#include "heddle_device.h"

void heddle_bo_init(struct heddle_bo *bo, const struct drm_gem_object_funcs *funcs)
{
	bo->shmem.base.funcs = funcs;
	INIT_LIST_HEAD(&bo->blocks);
}

static int compare_offset_to_span(const void *key, const void *element)
{
	const struct heddle_span *span = element;
	const u64 *offset = key;

	if (*offset < span->start)
		return -1;

	return *offset - span->start >= span->size;
}

const struct heddle_span *heddle_bo_find_span(const struct heddle_bo *bo, u64 offset)
{
	return bsearch(&offset, bo->spans, bo->span_count, sizeof(*bo->spans),
		       compare_offset_to_span);
}

bool heddle_bo_can_mmap(const struct drm_gem_object *gem)
{
	return gem->funcs->mmap && !container_of(gem, struct heddle_bo, shmem.base)->source;
}

struct dma_buf *heddle_bo_refuse_export(struct drm_gem_object *gem, int flags)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static void vram_bo_free(struct drm_gem_object *gem)
{
	struct heddle_bo *bo = to_heddle_bo(gem);

	if (bo->dummy_page)
		__free_page(bo->dummy_page);
	heddle_vram_free(&to_heddle_device(gem->dev)->vram, &bo->blocks);
	drm_gem_object_release(gem);
	kvfree(bo->spans);
	kfree(bo);
}

static const struct drm_gem_object_funcs vram_bo_funcs = {
	.free = vram_bo_free,
	.export = heddle_bo_refuse_export,
	.mmap = heddle_bo_mmap,
	.vm_ops = &heddle_bo_vm_ops,
};

static int set_vram_spans(struct heddle_bo *bo)
{
	struct heddle_vram_cursor cursor = {};

	bo->spans = kvcalloc(list_count_nodes(&bo->blocks), sizeof(*bo->spans), GFP_KERNEL_ACCOUNT);
	if (!bo->spans)
		return -ENOMEM;

	while (heddle_vram_next_span(&bo->blocks, &cursor))
		bo->spans[bo->span_count++] = cursor.span;

	return 0;
}

struct drm_gem_object *heddle_bo_create_vram(struct heddle_device *hdev, u64 size)
{
	struct heddle_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL_ACCOUNT);
	int err;

	if (!bo)
		return ERR_PTR(-ENOMEM);

	heddle_bo_init(bo, &vram_bo_funcs);
	drm_gem_private_object_init(&hdev->drm, &bo->shmem.base, size);

	err = heddle_vram_alloc(&hdev->vram, size, &bo->blocks) ?: set_vram_spans(bo);
	if (err) {
		drm_gem_object_put(&bo->shmem.base);
		return ERR_PTR(err);
	}
	return &bo->shmem.base;
}

/* Fails with -EINVAL unless @sgt is whole pages that cover the buffer: an exporter may be odd. */
int heddle_bo_set_host_spans(struct heddle_bo *bo, struct sg_table *sgt)
{
	struct heddle_span *last = NULL;
	struct scatterlist *sg;
	unsigned int i;
	u64 start = 0;

	bo->spans = kvcalloc(sgt->nents, sizeof(*bo->spans), GFP_KERNEL_ACCOUNT);
	if (!bo->spans)
		return -ENOMEM;

	for_each_sgtable_dma_sg(sgt, sg, i) {
		if (!sg_dma_len(sg) || !PAGE_ALIGNED(sg_dma_address(sg) | sg_dma_len(sg)))
			return -EINVAL;

		if (!last || last->address + last->size != sg_dma_address(sg)) {
			last = &bo->spans[bo->span_count++];
			*last = (struct heddle_span){
				.start = start,
				.address = sg_dma_address(sg),
			};
		}
		last->size += sg_dma_len(sg);
		start += sg_dma_len(sg);
	}
	return start < bo->shmem.base.size ? -EINVAL : 0;
}

static void shmem_bo_free(struct drm_gem_object *gem)
{
	struct heddle_bo *bo = to_heddle_bo(gem);
	struct dma_buf *source = bo->source;

	heddle_dma_release(to_heddle_device(gem->dev), &bo->dma);
	kvfree(bo->spans);
	drm_gem_shmem_free(&bo->shmem);
	/* Last, since the object has borrowed its reservation lock. */
	if (source)
		dma_buf_put(source);
}

static const struct drm_gem_object_funcs shmem_bo_funcs = {
	.free = shmem_bo_free,
	.print_info = drm_gem_shmem_object_print_info,
	.pin = drm_gem_shmem_object_pin,
	.unpin = drm_gem_shmem_object_unpin,
	.get_sg_table = drm_gem_shmem_object_get_sg_table,
	.vmap = drm_gem_shmem_object_vmap,
	.vunmap = drm_gem_shmem_object_vunmap,
	.mmap = heddle_bo_mmap,
	.vm_ops = &heddle_bo_vm_ops,
};

struct drm_gem_object *heddle_bo_alloc_shmem(struct drm_device *drm, size_t size)
{
	struct heddle_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL_ACCOUNT);

	if (!bo)
		return ERR_PTR(-ENOMEM);

	heddle_bo_init(bo, &shmem_bo_funcs);
	return &bo->shmem.base;
}

static void unmap_shmem(struct heddle_dma *dma)
{
	struct drm_gem_shmem_object *shmem = &container_of(dma, struct heddle_bo, dma)->shmem;

	dma_unmap_sgtable(shmem->base.dev->dev, shmem->sgt, DMA_BIDIRECTIONAL, 0);
	sg_free_table(shmem->sgt);
	kfree(shmem->sgt);
	shmem->sgt = NULL;
}

struct drm_gem_object *heddle_bo_create_host(struct heddle_device *hdev, u64 size)
{
	struct drm_gem_shmem_object *shmem;
	struct sg_table *sgt;
	int err;

	/* Refuse now what could only fail after emptying every cache. */
	if (size >> PAGE_SHIFT > si_mem_available())
		return ERR_PTR(-ENOMEM);

	shmem = drm_gem_shmem_create(&hdev->drm, size);
	/* Not its own error: shmem says -ENOSPC when it has no memory for an inode. */
	if (IS_ERR(shmem))
		return ERR_PTR(-ENOMEM);

	sgt = drm_gem_shmem_get_pages_sgt(shmem);
	err = PTR_ERR_OR_ZERO(sgt) ?: heddle_bo_set_host_spans(to_heddle_bo(&shmem->base), sgt);
	if (err) {
		drm_gem_object_put(&shmem->base);
		return ERR_PTR(err);
	}

	heddle_dma_track(hdev, &to_heddle_bo(&shmem->base)->dma, unmap_shmem);
	return &shmem->base;
}

/* An exporter may cache the mapping for as long as the attachment lasts. */
static void detach_source(struct heddle_dma *dma)
{
	struct heddle_bo *bo = container_of(dma, struct heddle_bo, dma);
	struct dma_buf_attachment *attach = bo->shmem.base.import_attach;

	dma_buf_unmap_attachment_unlocked(attach, bo->shmem.sgt, DMA_BIDIRECTIONAL);
	dma_buf_detach(bo->source, attach);
	bo->shmem.base.import_attach = NULL;
	bo->shmem.sgt = NULL;
}

struct drm_gem_object *heddle_bo_import(struct drm_device *drm, struct dma_buf *source)
{
	struct drm_gem_object *gem = drm_gem_prime_import(drm, source);
	struct heddle_bo *bo;
	int err;

	/* A buffer of this card's own comes back as it is. */
	if (IS_ERR(gem) || !gem->import_attach)
		return gem;

	bo = to_heddle_bo(gem);
	bo->source = source;
	heddle_dma_track(to_heddle_device(drm), &bo->dma, detach_source);

	err = heddle_bo_set_host_spans(bo, bo->shmem.sgt);
	if (err) {
		drm_gem_object_put(gem);
		return ERR_PTR(err);
	}
	return gem;
}
