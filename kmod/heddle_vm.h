/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_VM_H
#define HEDDLE_VM_H

#include <drm/drm_gpuvm.h>

#include "heddle_mirror.h"
#include "heddle_tables.h"

struct drm_heddle_bind_op;
struct heddle_bo;
struct seq_file;

/**
 * struct heddle_vm - a file's address space
 */
struct heddle_vm {
	/** @base: the mappings. Its reservation has the fences of all of the file's queues. */
	struct drm_gpuvm base;
	/** @lock: guards the tree of mappings and @mirror; it is taken before any reservation */
	struct mutex lock;
	/** @tables: what the card walks */
	struct heddle_tables tables;
	/** @mirror: the process's own memory, where nothing is bound */
	struct heddle_mirror mirror;
	/** @recalled_ns: under @lock: when its evicted buffers were last offered VRAM */
	u64 recalled_ns;
};

/**
 * struct heddle_mapping - a part of a buffer, at some address
 * @base: which, and where
 * @flags: its DRM_HEDDLE_BIND_* rights
 * @link: in a bind's list of those that it has removed
 */
struct heddle_mapping {
	struct drm_gpuva base;
	u32 flags;
	struct list_head link;
};

static inline struct heddle_mapping *to_heddle_mapping(struct drm_gpuva *va)
{
	return container_of(va, struct heddle_mapping, base);
}

struct heddle_vm *heddle_vm_create(struct heddle_file *file);
void heddle_vm_destroy(struct heddle_vm *vm);
u64 heddle_vm_root_table(const struct heddle_vm *vm);
int heddle_vm_show(struct heddle_vm *vm, struct seq_file *m);

int heddle_vm_lock_valid(struct heddle_vm *vm, struct drm_gpuvm_exec *exec);
void heddle_vm_recall(struct heddle_vm *vm);

/* These need the buffer's reservation. The first may give -ENOSPC: see heddle_tables.h. */
int heddle_vm_map_managed(struct heddle_bo *bo);
void heddle_vm_unmap_managed(struct heddle_bo *bo);

/* Takes the fences of each context that @model has off @resv. Both must be locked. */
void heddle_drop_fences(struct dma_resv *resv, struct dma_resv *model);

/* heddle_bind.c */
int heddle_vm_bind(struct heddle_vm *vm, struct drm_file *file,
		   const struct drm_heddle_bind_op *ops, u32 count, u32 *done);
int heddle_bind_step_map(struct drm_gpuva_op *op, void *data);
int heddle_bind_step_remap(struct drm_gpuva_op *op, void *data);
int heddle_bind_step_unmap(struct drm_gpuva_op *op, void *data);

#endif
