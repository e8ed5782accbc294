// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * CPU mappings of buffers.
 *
 * One that can move is mapped by frame number, wherever it lies. TTM takes the
 * mapping away before each move, and the next fault waits for the move to end.
 *
 * A host buffer is mapped as ordinary pages, which the kernel can pin for direct
 * I/O. A program can then append a mapped buffer to a file on virtio-fs.
 */
#include <drm/drm_drv.h>
#include <drm/drm_gem_ttm_helper.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "heddle_access.h"
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_placement.h"

/* A fault is dear on an emulated CPU, but so is each page that TTM maps. */
#define PREFAULT_PAGES	64UL

static int check_mapping(struct drm_gem_object *gem, struct vm_area_struct *vma)
{
	pgoff_t first = vma->vm_pgoff - drm_vma_node_start(&gem->vma_node);
	pgoff_t total = gem->size >> PAGE_SHIFT;

	if (vma_is_cow_mapping(vma) || first > total || vma_pages(vma) > total - first)
		return -EINVAL;

	return 0;
}

/*
 * An outage takes these mappings away, so none may be made during one. Nothing may
 * allocate during an access either, so the page table is made first.
 */
static vm_fault_t map_vram(struct vm_fault *vmf, struct heddle_device *hdev)
{
	unsigned long in_table = PTRS_PER_PTE - pte_index(vmf->address);
	vm_fault_t result;

	if (apply_to_page_range(vmf->vma->vm_mm, vmf->address, PAGE_SIZE, NULL, NULL))
		return VM_FAULT_OOM;

	heddle_access_begin(hdev);
	result = ttm_bo_vm_fault_reserved(vmf, vmf->vma->vm_page_prot,
					  min(PREFAULT_PAGES, in_table));
	heddle_access_end(hdev);
	return result;
}

static vm_fault_t map_reserved(struct vm_fault *vmf, struct heddle_bo *bo)
{
	/* If host memory is short, the CPU can still reach it in VRAM. */
	if (bo->kind == HEDDLE_BO_MANAGED && heddle_place(bo, HEDDLE_GOAL_HOST) && !bo->spans)
		return VM_FAULT_SIGBUS;
	if (bo->in_vram)
		return map_vram(vmf, to_heddle_device(bo->gem.dev));

	return ttm_bo_vm_fault_reserved(vmf, vmf->vma->vm_page_prot, PREFAULT_PAGES);
}

static vm_fault_t movable_fault(struct vm_fault *vmf)
{
	struct ttm_buffer_object *ttm = vmf->vma->vm_private_data;
	vm_fault_t result;
	int cookie;

	result = ttm_bo_vm_reserve(ttm, vmf);
	if (result)
		return result;

	if (drm_dev_enter(ttm->base.dev, &cookie)) {
		result = map_reserved(vmf, to_heddle_bo(&ttm->base));
		drm_dev_exit(cookie);
	} else {
		/* A program learns of an unplug from its next ioctl, not from SIGBUS. */
		result = ttm_bo_vm_dummy_page(vmf, vmf->vma->vm_page_prot);
	}

	/* To wait for another driver's fence, TTM drops both the reservation and mmap_lock. */
	if (result != VM_FAULT_RETRY || (vmf->flags & FAULT_FLAG_RETRY_NOWAIT))
		dma_resv_unlock(ttm->base.resv);

	return result;
}

const struct vm_operations_struct heddle_movable_vm_ops = {
	.fault = movable_fault,
	.open = ttm_bo_vm_open,
	.close = ttm_bo_vm_close,
};

int heddle_mmap_movable(struct drm_gem_object *gem, struct vm_area_struct *vma)
{
	return check_mapping(gem, vma) ?: drm_gem_ttm_mmap(gem, vma);
}

static struct page **page_at(struct vm_area_struct *vma, unsigned long address)
{
	struct drm_gem_object *gem = vma->vm_private_data;

	return to_heddle_bo(gem)->shmem.pages + linear_page_index(vma, address) -
	       drm_vma_node_start(&gem->vma_node);
}

/* One fault fills a whole page table. */
static vm_fault_t host_fault(struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	unsigned long start = max(vma->vm_start, vmf->address & PMD_MASK);
	unsigned long count = (pmd_addr_end(start, vma->vm_end) - start) >> PAGE_SHIFT;

	if (!vm_insert_pages(vma, start, page_at(vma, start), &count))
		return VM_FAULT_NOPAGE;

	/* Some of the table was filled already, so the kernel maps just this page. */
	vmf->page = *page_at(vma, vmf->address);
	get_page(vmf->page);
	return 0;
}

const struct vm_operations_struct heddle_host_vm_ops = {
	.fault = host_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

int heddle_mmap_host(struct drm_gem_object *gem, struct vm_area_struct *vma)
{
	int err = check_mapping(gem, vma);

	if (err)
		return err;

	vm_flags_set(vma, VM_MIXEDMAP | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_page_prot = vm_get_page_prot(vma->vm_flags);
	return 0;
}

bool heddle_bo_is_mapped_at(u64 address, u64 size)
{
	VMA_ITERATOR(iterator, current->mm, address);
	struct vm_area_struct *vma;
	bool found = false;

	mmap_read_lock(current->mm);
	for_each_vma_range(iterator, vma, address + size)
		found |= vma->vm_ops == &heddle_host_vm_ops ||
			 vma->vm_ops == &heddle_movable_vm_ops;
	mmap_read_unlock(current->mm);
	return found;
}
