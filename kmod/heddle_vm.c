// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A file's address space: drm_gpuvm knows which buffer lies where, and
 * core/heddle_pt.c keeps the tables.
 *
 * A bind takes effect at once and never waits for jobs. That is safe because a
 * mapping holds a reference to its buffer until the MMU has been flushed, after
 * which a job that still uses the range can only fault. Buffers never move, so
 * no one needs to find a buffer's mappings, and there is no drm_gpuvm_bo.
 */
#include <drm/drm_debugfs.h>
#include <drm/drm_gpuvm.h>
#include <drm/drm_print.h>
#include <linux/io.h>

#include "core/heddle_pt.h"
#include "heddle_access.h"
#include "heddle_args.h"
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_recovery.h"
#include "heddle_trace.h"
#include "heddle_vm.h"

/* An operation makes at most its own mapping, and the remains of one on each side. */
#define SPARE_MAPPINGS	3

/**
 * struct heddle_vm - an address space
 */
struct heddle_vm {
	/** @base: the mappings */
	struct drm_gpuvm base;
	/** @hdev: the card */
	struct heddle_device *hdev;
	/** @lock: guards all else */
	struct mutex lock;
	/** @pt: the page tables */
	struct heddle_pt pt;
	/** @table_count: how many there are */
	unsigned int table_count;
	/** @spares: mappings allocated ahead, so that drm_gpuvm's steps cannot fail */
	struct heddle_mapping *spares[SPARE_MAPPINGS];
	/** @spare_count: how many there are */
	unsigned int spare_count;
	/** @removed: mappings that wait for the next flush */
	struct list_head removed;
};

struct heddle_mapping {
	struct drm_gpuva base;
	struct list_head removed_link;
};

struct heddle_table {
	struct heddle_pt_table base;
	struct list_head blocks;
};

static struct heddle_vm *pt_to_vm(struct heddle_pt *pt)
{
	return container_of(pt, struct heddle_vm, pt);
}

static struct heddle_pt_table *alloc_table(struct heddle_pt *pt)
{
	struct heddle_vm *vm = pt_to_vm(pt);
	struct heddle_vram_block *block;
	struct heddle_table *table;

	if (vm->table_count == DRM_HEDDLE_MAX_TABLES)
		return NULL;

	table = kvzalloc(sizeof(*table), GFP_KERNEL_ACCOUNT);
	if (!table)
		return NULL;

	INIT_LIST_HEAD(&table->blocks);
	if (heddle_vram_alloc(&vm->hdev->vram, HEDDLE_PAGE_SIZE, &table->blocks)) {
		kvfree(table);
		return NULL;
	}

	block = list_first_entry(&table->blocks, struct heddle_vram_block, link);
	table->base.vram_offset = block->node.start;
	vm->table_count++;
	return &table->base;
}

static void free_table(struct heddle_pt *pt, struct heddle_pt_table *base)
{
	struct heddle_table *table = container_of(base, struct heddle_table, base);
	struct heddle_vm *vm = pt_to_vm(pt);

	heddle_vram_free(&vm->hdev->vram, &table->blocks);
	kvfree(table);
	vm->table_count--;
}

/* Only a bind writes entries, and each ioctl has entered the device. */
static void write_entry(struct heddle_pt *pt, u64 vram_offset, u64 entry)
{
	struct heddle_device *hdev = pt_to_vm(pt)->hdev;

	heddle_access_begin(hdev);
	writeq_relaxed(entry, hdev->vram_io + vram_offset);
	/* The BAR is write-combined, and the entry must land before the next, or a job. */
	wmb();
	heddle_access_end(hdev);
}

static void flush_mmu(struct heddle_pt *pt)
{
	struct heddle_device *hdev = pt_to_vm(pt)->hdev;
	int err;

	scoped_guard(mutex, &hdev->flush_lock)
		err = heddle_hw_flush(&hdev->hw);

	/* Memory is about to be reused, so engines that will not let go must be stopped. */
	if (err) {
		scoped_guard(mutex, &hdev->fw_lock)
			heddle_recover(hdev, "an MMU flush did not finish");
		heddle_wait_online(hdev);
	}
}

static const struct heddle_pt_ops heddle_pt_ops = {
	.alloc_table = alloc_table,
	.free_table = free_table,
	.write_entry = write_entry,
	.flush = flush_mmu,
};

static int refill_spares(struct heddle_vm *vm)
{
	while (vm->spare_count < SPARE_MAPPINGS) {
		struct heddle_mapping *mapping = kzalloc(sizeof(*mapping), GFP_KERNEL_ACCOUNT);

		if (!mapping)
			return -ENOMEM;

		vm->spares[vm->spare_count++] = mapping;
	}
	return 0;
}

static void add_mapping(struct heddle_vm *vm, struct drm_gpuva_op_map *op)
{
	drm_gem_object_get(op->gem.obj);
	drm_gpuva_map(&vm->base, &vm->spares[--vm->spare_count]->base, op);
}

static void remove_mapping(struct heddle_vm *vm, struct drm_gpuva *va)
{
	drm_gpuva_remove(va);
	list_add(&container_of(va, struct heddle_mapping, base)->removed_link, &vm->removed);
}

/* Call this only after a flush. */
static void free_removed_mappings(struct heddle_vm *vm)
{
	struct heddle_mapping *mapping, *next;

	list_for_each_entry_safe(mapping, next, &vm->removed, removed_link) {
		drm_gem_object_put(mapping->base.gem.obj);
		kfree(mapping);
	}
	INIT_LIST_HEAD(&vm->removed);
}

static int step_map(struct drm_gpuva_op *op, void *vm)
{
	add_mapping(vm, &op->map);
	return 0;
}

static int step_remap(struct drm_gpuva_op *op, void *vm)
{
	remove_mapping(vm, op->remap.unmap->va);
	if (op->remap.prev)
		add_mapping(vm, op->remap.prev);
	if (op->remap.next)
		add_mapping(vm, op->remap.next);

	return 0;
}

static int step_unmap(struct drm_gpuva_op *op, void *vm)
{
	remove_mapping(vm, op->unmap.va);
	return 0;
}

static void free_vm(struct drm_gpuvm *base)
{
	kfree(container_of(base, struct heddle_vm, base));
}

static const struct drm_gpuvm_ops heddle_gpuvm_ops = {
	.vm_free = free_vm,
	.sm_step_map = step_map,
	.sm_step_remap = step_remap,
	.sm_step_unmap = step_unmap,
};

/* Sets @run to the contiguous part of a map that starts @done bytes into it. */
static void find_run(const struct heddle_bo *bo, const struct drm_heddle_bind_op *op, u64 done,
		     struct heddle_pt_run *run)
{
	const struct heddle_span *span = heddle_bo_find_span(bo, op->offset + done);
	u64 skipped = op->offset + done - span->start;

	run->va = op->address + done;
	run->address = span->address + skipped;
	run->size = min(span->size - skipped, op->size - done);
	run->flags = HEDDLE_PTE_READ |
		     (op->flags & DRM_HEDDLE_BIND_WRITE ? HEDDLE_PTE_WRITE : 0) |
		     (op->flags & DRM_HEDDLE_BIND_EXEC ? HEDDLE_PTE_EXEC : 0) |
		     (heddle_bo_in_vram(bo) ? 0 : HEDDLE_PTE_HOST);
}

static int map_buffer(struct heddle_vm *vm, struct drm_gem_object *gem,
		      const struct drm_heddle_bind_op *op)
{
	const struct heddle_bo *bo = to_heddle_bo(gem);
	struct heddle_pt_run run;
	int err;

	err = heddle_check_map_target(op, gem->size, bo->read_only);
	if (err)
		return err;

	for (u64 done = 0; done < op->size; done += run.size) {
		find_run(bo, op, done, &run);
		err = heddle_pt_prepare_map(&vm->pt, &run);
		if (err) {
			heddle_pt_trim(&vm->pt, op->address, op->size);
			return err;
		}
	}

	for (u64 done = 0; done < op->size; done += run.size) {
		find_run(bo, op, done, &run);
		heddle_pt_map(&vm->pt, &run);
	}
	drm_WARN_ON(gem->dev,
		    drm_gpuvm_sm_map(&vm->base, vm, op->address, op->size, gem, op->offset));
	return 0;
}

static int unmap_range(struct heddle_vm *vm, u64 address, u64 size)
{
	int err = heddle_pt_prepare_unmap(&vm->pt, address, size);

	if (err)
		return err;

	heddle_pt_unmap(&vm->pt, address, size);
	drm_WARN_ON(vm->base.drm, drm_gpuvm_sm_unmap(&vm->base, vm, address, size));
	return 0;
}

/* An operation that fails changes no translation. */
static int apply_op(struct heddle_vm *vm, struct drm_file *file,
		    const struct drm_heddle_bind_op *op)
{
	struct drm_gem_object *gem;
	int err;

	lockdep_assert_held(&vm->lock);

	err = heddle_check_bind_op(op) ?: refill_spares(vm);
	if (err)
		return err;
	if (op->op == DRM_HEDDLE_BIND_UNMAP)
		return unmap_range(vm, op->address, op->size);

	gem = drm_gem_object_lookup(file, op->handle);
	if (!gem)
		return -ENOENT;

	err = map_buffer(vm, gem, op);
	drm_gem_object_put(gem);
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
		trace_heddle_bind(vm->hdev, &ops[*done], err);
		if (err)
			break;

		cond_resched();
	}

	heddle_pt_flush(&vm->pt);
	free_removed_mappings(vm);
	return err;
}

u64 heddle_vm_root_table(const struct heddle_vm *vm)
{
	return vm->pt.root->vram_offset;
}

int heddle_vm_show(struct heddle_vm *vm, struct seq_file *m)
{
	guard(mutex)(&vm->lock);
	return drm_debugfs_gpuva_info(m, &vm->base);
}

struct heddle_vm *heddle_vm_create(struct heddle_device *hdev)
{
	struct heddle_vm *vm = kzalloc(sizeof(*vm), GFP_KERNEL_ACCOUNT);
	struct drm_gem_object *resv_object;

	if (!vm)
		return ERR_PTR(-ENOMEM);

	vm->hdev = hdev;
	INIT_LIST_HEAD(&vm->removed);

	resv_object = drm_gpuvm_resv_object_alloc(&hdev->drm);
	if (!resv_object || heddle_pt_init(&vm->pt, &heddle_pt_ops)) {
		drm_gem_object_put(resv_object);
		kfree(vm);
		return ERR_PTR(-ENOMEM);
	}

	mutex_init(&vm->lock);
	drm_gpuvm_init(&vm->base, DRM_HEDDLE_NAME, 0, &hdev->drm, resv_object,
		       0, HEDDLE_VA_DEVICE_END, 0, 0, &heddle_gpuvm_ops);
	drm_gem_object_put(resv_object);
	return vm;
}

/* The file's queues must be gone. */
void heddle_vm_destroy(struct heddle_vm *vm)
{
	struct drm_gpuva *va, *next;

	drm_gpuvm_for_each_va_safe(va, next, &vm->base)
		remove_mapping(vm, va);

	heddle_pt_fini(&vm->pt);
	free_removed_mappings(vm);

	while (vm->spare_count)
		kfree(vm->spares[--vm->spare_count]);

	mutex_destroy(&vm->lock);
	drm_gpuvm_put(&vm->base);
}
