// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers made of a process's own pages, pinned for as long as the buffer lives. */
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_file.h"

/* The card snoops the CPU's caches, and the same pages may be pinned more than once. */
#define MAP_ATTRS	DMA_ATTR_SKIP_CPU_SYNC

/**
 * struct heddle_userptr - such a buffer. Freeing one undoes as much as has been done.
 * @bo: the base object
 * @mm: whose pinned_vm is charged
 * @pages: the pages, until @sgt has them
 * @pinned: how many of those are pinned
 * @sgt: runs of pinned pages, and their bus addresses
 */
struct heddle_userptr {
	struct heddle_bo bo;
	struct mm_struct *mm;
	struct page **pages;
	unsigned long pinned;
	struct sg_table sgt;
};

static unsigned long page_total(const struct heddle_userptr *userptr)
{
	return userptr->bo.gem.size >> PAGE_SHIFT;
}

static enum dma_data_direction direction(const struct heddle_userptr *userptr)
{
	return userptr->bo.read_only ? DMA_TO_DEVICE : DMA_BIDIRECTIONAL;
}

/* A run is unpinned a folio at a time, which for huge pages is far quicker than by its pages. */
static void unpin_pages(struct heddle_userptr *userptr)
{
	bool dirty = !userptr->bo.read_only;
	struct scatterlist *run;
	unsigned int i;

	unpin_user_pages_dirty_lock(userptr->pages, userptr->pinned, dirty);
	for_each_sgtable_sg(&userptr->sgt, run, i)
		unpin_user_page_range_dirty_lock(sg_page(run), run->length >> PAGE_SHIFT, dirty);
}

static void userptr_free(struct drm_gem_object *gem)
{
	struct heddle_userptr *userptr = container_of(to_heddle_bo(gem), struct heddle_userptr, bo);

	heddle_dma_release(&to_heddle_device(gem->dev)->mappings, &userptr->bo.dma);
	unpin_pages(userptr);
	sg_free_table(&userptr->sgt);
	atomic64_sub(page_total(userptr), &userptr->mm->pinned_vm);
	mmdrop(userptr->mm);

	drm_gem_object_release(gem);
	kvfree(userptr->pages);
	heddle_spans_fini(&userptr->bo.fixed_spans);
	drm_gem_object_put(userptr->bo.resv_owner);
	kfree(userptr);
}

static const struct drm_gem_object_funcs userptr_funcs = {
	.free = userptr_free,
	.export = heddle_bo_export,
};

/* The charge stands even on failure, until the buffer is freed. */
static int charge_pages(struct heddle_userptr *userptr)
{
	u64 pinned;

	userptr->mm = current->mm;
	mmgrab(userptr->mm);
	pinned = atomic64_add_return(page_total(userptr), &userptr->mm->pinned_vm);

	if (pinned > rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT && !capable(CAP_IPC_LOCK))
		return -ENOMEM;

	return 0;
}

static int pin_pages(struct heddle_userptr *userptr, u64 address)
{
	unsigned int flags = FOLL_LONGTERM | (userptr->bo.read_only ? 0 : FOLL_WRITE);
	unsigned long total = page_total(userptr);

	/* Two buffers on the same pages would each count them, and the card has them already. */
	if (heddle_bo_is_mapped_at(address, userptr->bo.gem.size))
		return -EFAULT;

	userptr->pages = kvmalloc_array(total, sizeof(*userptr->pages),
					GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!userptr->pages)
		return -ENOMEM;

	while (userptr->pinned < total) {
		int count = pin_user_pages_fast(address + (userptr->pinned << PAGE_SHIFT),
						min(total - userptr->pinned, INT_MAX), flags,
						userptr->pages + userptr->pinned);

		if (count <= 0)
			return count ?: -EFAULT;

		userptr->pinned += count;
	}
	return 0;
}

static void unmap_pages(struct heddle_dma *dma)
{
	struct heddle_userptr *userptr = container_of(dma, struct heddle_userptr, bo.dma);

	dma_unmap_sgtable(userptr->bo.gem.dev->dev, &userptr->sgt, direction(userptr), MAP_ATTRS);
}

/* How many pages from the first on are neighbours. Only within a folio is that as simple. */
static unsigned long run_length(struct page **pages, unsigned long most)
{
	struct folio *folio = page_folio(pages[0]);
	unsigned long count = 1;

	most = min_t(unsigned long, most, folio_nr_pages(folio) - folio_page_idx(folio, pages[0]));
	while (count < most && pages[count] == pages[0] + count)
		count++;

	return count;
}

/* sg_alloc_table_from_pages() looks at every struct page, twice. */
static int gather_runs(struct heddle_userptr *userptr)
{
	struct device *dev = userptr->bo.gem.dev->dev;
	unsigned long longest = min_t(size_t, dma_max_mapping_size(dev), SZ_2G) >> PAGE_SHIFT;
	unsigned long done, length;
	struct scatterlist *run;
	unsigned int count = 0;
	struct sg_table sgt;

	for (done = 0; done < userptr->pinned; done += length, count++)
		length = run_length(userptr->pages + done, min(userptr->pinned - done, longest));

	if (sg_alloc_table(&sgt, count, GFP_KERNEL_ACCOUNT))
		return -ENOMEM;

	for (done = 0, run = sgt.sgl; done < userptr->pinned; done += length, run = sg_next(run)) {
		length = run_length(userptr->pages + done, min(userptr->pinned - done, longest));
		sg_set_page(run, userptr->pages[done], length << PAGE_SHIFT, 0);
	}
	userptr->sgt = sgt;
	userptr->pinned = 0;
	return 0;
}

static int map_pages(struct heddle_userptr *userptr)
{
	struct drm_gem_object *gem = &userptr->bo.gem;
	int err;

	err = dma_map_sgtable(gem->dev->dev, &userptr->sgt, direction(userptr), MAP_ATTRS);
	if (err)
		return err;

	heddle_dma_track(&to_heddle_device(gem->dev)->mappings, &userptr->bo.dma, unmap_pages);
	return heddle_spans_from_sgt(&userptr->bo.fixed_spans, &userptr->sgt, gem->size);
}

struct drm_gem_object *heddle_bo_create_userptr(struct heddle_file *file, u64 address, u64 size,
						bool read_only)
{
	struct heddle_userptr *userptr;
	struct drm_gem_object *gem;
	int err;

	if (size >> PAGE_SHIFT > totalram_pages())
		return ERR_PTR(-ENOMEM);

	userptr = kzalloc(sizeof(*userptr), GFP_KERNEL_ACCOUNT);
	if (!userptr)
		return ERR_PTR(-ENOMEM);

	gem = &userptr->bo.gem;
	gem->funcs = &userptr_funcs;
	drm_gem_private_object_init(&file->hdev->drm, gem, size);
	heddle_bo_make_private(&userptr->bo, file);
	userptr->bo.kind = HEDDLE_BO_USERPTR;
	userptr->bo.spans = &userptr->bo.fixed_spans;
	userptr->bo.read_only = read_only;

	err = charge_pages(userptr) ?: pin_pages(userptr, address) ?: gather_runs(userptr) ?:
	      map_pages(userptr);
	if (err) {
		drm_gem_object_put(gem);
		return ERR_PTR(err);
	}
	return gem;
}
