/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_BO_H
#define HEDDLE_BO_H

#include <drm/drm_gem_shmem_helper.h>
#include <drm/ttm/ttm_bo.h>

#include "core/heddle_residency.h"
#include "heddle_dma.h"
#include "heddle_spans.h"

struct heddle_device;
struct heddle_exec_job;
struct heddle_file;

/**
 * enum heddle_bo_kind - what a buffer is made of
 * @HEDDLE_BO_MOVABLE: VRAM when there is room, and else host memory; see heddle_ttm.c
 * @HEDDLE_BO_MANAGED: the same, but it follows whoever touches it
 * @HEDDLE_BO_HOST: shmem; see heddle_shmem.c
 * @HEDDLE_BO_USERPTR: a process's pages, pinned; see heddle_userptr.c
 * @HEDDLE_BO_IMPORTED: another device's dma-buf; see heddle_import.c
 */
enum heddle_bo_kind {
	HEDDLE_BO_MOVABLE,
	HEDDLE_BO_MANAGED,
	HEDDLE_BO_HOST,
	HEDDLE_BO_USERPTR,
	HEDDLE_BO_IMPORTED,
};

/**
 * struct heddle_bo - a buffer
 */
struct heddle_bo {
	union {
		/** @gem: the base object, with which the other two start */
		struct drm_gem_object gem;
		/** @ttm: of a buffer that can move */
		struct ttm_buffer_object ttm;
		/** @shmem: of HEDDLE_BO_HOST */
		struct drm_gem_shmem_object shmem;
	};
	/** @kind: which it is */
	enum heddle_bo_kind kind;
	/** @read_only: the card may not write it */
	bool read_only;
	/** @resv_owner: for a private buffer, the object whose reservation it shares */
	struct drm_gem_object *resv_owner;
	/** @spans: under the reservation: where the card finds it now; NULL if nowhere */
	const struct heddle_spans *spans;
	/** @fixed_spans: those of a buffer that cannot move */
	struct heddle_spans fixed_spans;
	/** @sgt: the same, for the DMA API, of a host buffer or an import */
	struct sg_table *sgt;
	/** @dma: the mapping of such a buffer, or the export of one that can move */
	struct heddle_dma dma;
	/** @dma_buf: what it was imported from, or exported as while @dma is tracked */
	struct dma_buf *dma_buf;

	/* The rest is for buffers that can move. Hints may be read with no lock. */

	/** @owner: who made it */
	struct heddle_tenant *owner;
	/** @in_vram: hint: where it is */
	bool in_vram;
	/** @used_ns: hint: when a job last named it or faulted on it */
	u64 used_ns;
	/** @refused_ns: hint: when it was last refused VRAM, or 0 */
	u64 refused_ns;
	/** @last_job: under job_lock: a reference to the job that last named it, or NULL */
	struct heddle_exec_job *last_job;
	/** @bounces: under the reservation: for HEDDLE_BO_MANAGED */
	struct heddle_bounces bounces;
};

static inline struct heddle_bo *to_heddle_bo(struct drm_gem_object *gem)
{
	static_assert(!offsetof(struct heddle_bo, ttm.base));
	static_assert(!offsetof(struct heddle_bo, shmem.base));

	return container_of(gem, struct heddle_bo, gem);
}

static inline bool heddle_bo_can_move(const struct heddle_bo *bo)
{
	return bo->kind == HEDDLE_BO_MOVABLE || bo->kind == HEDDLE_BO_MANAGED;
}

/* @flags are those of DRM_IOCTL_HEDDLE_BO_CREATE. */
struct drm_gem_object *heddle_bo_create_movable(struct heddle_file *file, u64 size, u32 flags);
struct drm_gem_object *heddle_bo_create_host(struct heddle_file *file, u64 size, u32 flags);
struct drm_gem_object *heddle_bo_create_userptr(struct heddle_file *file, u64 address, u64 size,
						bool read_only);
/* Evicts until page tables can have @size more bytes. The caller may hold no reservation. */
int heddle_bo_make_room(struct heddle_file *file, u64 size);

/* Has a new buffer share the reservation of the file's address space, until it is freed. */
void heddle_bo_make_private(struct heddle_bo *bo, struct heddle_file *file);

/* heddle_mmap.c */
int heddle_mmap_movable(struct drm_gem_object *gem, struct vm_area_struct *vma);
int heddle_mmap_host(struct drm_gem_object *gem, struct vm_area_struct *vma);
extern const struct vm_operations_struct heddle_movable_vm_ops;
extern const struct vm_operations_struct heddle_host_vm_ops;
/* Whether the caller has a buffer mapped anywhere in this range. */
bool heddle_bo_is_mapped_at(u64 address, u64 size);

/* heddle_export.c and heddle_import.c */
struct dma_buf *heddle_bo_export(struct drm_gem_object *gem, int flags);
/* The buffer behind a dma-buf, if any Heddle card exported it. */
struct drm_gem_object *heddle_bo_exported_as(struct dma_buf *dma_buf);
struct drm_gem_object *heddle_bo_import(struct drm_device *drm, struct dma_buf *source);
/* Under the reservation: maps an import anew if it has moved. -ENODEV if it is gone. */
int heddle_bo_refresh(struct heddle_bo *bo);

/* For struct drm_driver. */
struct drm_gem_object *heddle_bo_alloc_shmem(struct drm_device *drm, size_t size);

#endif
