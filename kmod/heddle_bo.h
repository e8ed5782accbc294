/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_BO_H
#define HEDDLE_BO_H

#include <drm/drm_gem_shmem_helper.h>

#include "heddle_dma.h"
#include "heddle_vram.h"

struct heddle_device;

/**
 * struct heddle_bo - a buffer: VRAM, shmem, an imported dma-buf or a process's pages
 *
 * Its memory is present and in place from creation to the last reference, so
 * reclaim never has to wait for a job.
 */
struct heddle_bo {
	/** @shmem: the base object. VRAM and user pages use only its GEM object. */
	struct drm_gem_shmem_object shmem;
	/** @blocks: its VRAM; empty for a buffer in host memory */
	struct list_head blocks;
	/** @dma: the mapping of one in host memory */
	struct heddle_dma dma;
	/** @source: the dma-buf that it was imported from, if any */
	struct dma_buf *source;
	/** @spans: where the card finds it, in order */
	struct heddle_span *spans;
	/** @span_count: how many there are */
	unsigned int span_count;
	/** @dummy_page: made at the first fault after an unplug, to stand in for VRAM */
	struct page *dummy_page;
	/** @read_only: the card may not write it */
	bool read_only;
};

static inline struct heddle_bo *to_heddle_bo(struct drm_gem_object *gem)
{
	return container_of(gem, struct heddle_bo, shmem.base);
}

static inline bool heddle_bo_in_vram(const struct heddle_bo *bo)
{
	return !list_empty(&bo->blocks);
}

struct drm_gem_object *heddle_bo_create_vram(struct heddle_device *hdev, u64 size);
struct drm_gem_object *heddle_bo_create_host(struct heddle_device *hdev, u64 size);
struct drm_gem_object *heddle_bo_create_userptr(struct heddle_device *hdev, u64 address, u64 size,
						bool read_only);

/* The span that holds the byte at @offset. */
const struct heddle_span *heddle_bo_find_span(const struct heddle_bo *bo, u64 offset);
bool heddle_bo_can_mmap(const struct drm_gem_object *gem);

/* For the kinds of buffer. */
void heddle_bo_init(struct heddle_bo *bo, const struct drm_gem_object_funcs *funcs);
int heddle_bo_set_host_spans(struct heddle_bo *bo, struct sg_table *sgt);
struct dma_buf *heddle_bo_refuse_export(struct drm_gem_object *gem, int flags);
int heddle_bo_mmap(struct drm_gem_object *gem, struct vm_area_struct *vma);
/* Whether the caller has a buffer mapped anywhere in this range. */
bool heddle_bo_is_mapped_at(u64 address, u64 size);
extern const struct vm_operations_struct heddle_bo_vm_ops;

/* For struct drm_driver. */
struct drm_gem_object *heddle_bo_alloc_shmem(struct drm_device *drm, size_t size);
struct drm_gem_object *heddle_bo_import(struct drm_device *drm, struct dma_buf *source);

#endif
