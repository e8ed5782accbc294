// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * CPU mappings of buffers. A fault is dear on an emulated CPU, and so is the
 * memory-type lookup that vmf_insert_pfn() makes for each page. One fault
 * therefore fills a whole page table.
 *
 * VRAM has no struct page, so it is mapped by frame number. Host memory is
 * mapped as ordinary pages, which the kernel can pin for direct I/O. A program
 * can then append a mapped buffer to a file on virtio-fs.
 */
#include <drm/drm_drv.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "heddle_access.h"
#include "heddle_bo.h"
#include "heddle_device.h"

/**
 * struct heddle_fill - the filling of one page table
 * @vma: the mapping
 * @bo: its buffer
 * @span: the span of VRAM that was used last, if any
 */
struct heddle_fill {
	struct vm_area_struct *vma;
	struct heddle_bo *bo;
	const struct heddle_span *span;
};

static unsigned long buffer_pfn(struct heddle_fill *fill, pgoff_t page)
{
	struct heddle_device *hdev = to_heddle_device(fill->bo->shmem.base.dev);
	u64 offset = (u64)page << PAGE_SHIFT;

	if (!fill->span || offset - fill->span->start >= fill->span->size)
		fill->span = heddle_bo_find_span(fill->bo, offset);

	return PHYS_PFN(hdev->vram_phys + fill->span->address + offset - fill->span->start);
}

static pgoff_t page_at(struct vm_area_struct *vma, struct heddle_bo *bo, unsigned long address)
{
	return linear_page_index(vma, address) - drm_vma_node_start(&bo->shmem.base.vma_node);
}

static int fill_pte(pte_t *pte, unsigned long address, void *data)
{
	struct heddle_fill *fill = data;
	struct vm_area_struct *vma = fill->vma;
	pgoff_t page = page_at(vma, fill->bo, address);

	if (pte_none(ptep_get(pte)))
		set_pte_at(vma->vm_mm, address, pte,
			   pte_mkspecial(pfn_pte(buffer_pfn(fill, page), vma->vm_page_prot)));

	return 0;
}

/* Makes sure that the table exists, and calls @fn, if there is one, for each entry. */
static vm_fault_t walk_page_table(struct vm_fault *vmf, struct heddle_bo *bo, pte_fn_t fn)
{
	struct vm_area_struct *vma = vmf->vma;
	unsigned long start = max(vma->vm_start, vmf->address & PMD_MASK);
	unsigned long end = pmd_addr_end(start, vma->vm_end);
	struct heddle_fill fill = { .vma = vma, .bo = bo };

	if (apply_to_page_range(vma->vm_mm, start, end - start, fn, &fill))
		return VM_FAULT_OOM;

	return VM_FAULT_NOPAGE;
}

/* Nothing may allocate during an access, so the table is made first. */
static vm_fault_t fill_with_vram(struct vm_fault *vmf, struct heddle_bo *bo)
{
	struct heddle_device *hdev = to_heddle_device(bo->shmem.base.dev);
	vm_fault_t result = walk_page_table(vmf, bo, NULL);

	if (result != VM_FAULT_NOPAGE)
		return result;

	heddle_access_begin(hdev);
	result = walk_page_table(vmf, bo, fill_pte);
	heddle_access_end(hdev);
	return result;
}

static vm_fault_t fill_with_pages(struct vm_fault *vmf, struct heddle_bo *bo)
{
	struct vm_area_struct *vma = vmf->vma;
	unsigned long start = max(vma->vm_start, vmf->address & PMD_MASK);
	unsigned long count = (pmd_addr_end(start, vma->vm_end) - start) >> PAGE_SHIFT;

	if (!vm_insert_pages(vma, start, bo->shmem.pages + page_at(vma, bo, start), &count))
		return VM_FAULT_NOPAGE;

	/* Some of the table was filled already, so the kernel maps just this page. */
	vmf->page = bo->shmem.pages[page_at(vma, bo, vmf->address)];
	get_page(vmf->page);
	return 0;
}

/* A program learns of an unplug from its next ioctl, not from SIGBUS. */
static vm_fault_t insert_dummy_page(struct vm_fault *vmf, struct heddle_bo *bo)
{
	if (!READ_ONCE(bo->dummy_page)) {
		struct page *page = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);

		if (!page)
			return VM_FAULT_OOM;
		if (cmpxchg(&bo->dummy_page, NULL, page))
			__free_page(page);
	}
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(bo->dummy_page));
}

static vm_fault_t heddle_bo_fault(struct vm_fault *vmf)
{
	struct drm_gem_object *gem = vmf->vma->vm_private_data;
	struct heddle_bo *bo = to_heddle_bo(gem);
	vm_fault_t result;
	int cookie;

	if (!heddle_bo_in_vram(bo))
		return fill_with_pages(vmf, bo);

	if (!drm_dev_enter(gem->dev, &cookie))
		return insert_dummy_page(vmf, bo);

	result = fill_with_vram(vmf, bo);
	drm_dev_exit(cookie);
	return result;
}

const struct vm_operations_struct heddle_bo_vm_ops = {
	.fault = heddle_bo_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

int heddle_bo_mmap(struct drm_gem_object *gem, struct vm_area_struct *vma)
{
	pgoff_t first = vma->vm_pgoff - drm_vma_node_start(&gem->vma_node);
	pgoff_t total = gem->size >> PAGE_SHIFT;

	if (!heddle_bo_can_mmap(gem) || is_cow_mapping(vma->vm_flags) ||
	    first > total || vma_pages(vma) > total - first)
		return -EINVAL;

	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_page_prot = vm_get_page_prot(vma->vm_flags);
	if (heddle_bo_in_vram(to_heddle_bo(gem))) {
		vm_flags_set(vma, VM_PFNMAP | VM_IO);
		vma->vm_page_prot = pgprot_decrypted(pgprot_writecombine(vma->vm_page_prot));
	} else {
		vm_flags_set(vma, VM_MIXEDMAP);
	}
	return 0;
}

bool heddle_bo_is_mapped_at(u64 address, u64 size)
{
	VMA_ITERATOR(iterator, current->mm, address);
	struct vm_area_struct *vma;
	bool found = false;

	mmap_read_lock(current->mm);
	for_each_vma_range(iterator, vma, address + size)
		found |= vma->vm_ops == &heddle_bo_vm_ops;
	mmap_read_unlock(current->mm);
	return found;
}
