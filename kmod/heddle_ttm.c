// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The card as TTM sees it. A buffer that can move is in one of three places:
 *
 *   TTM_PL_VRAM    blocks of heddle_vram.c
 *   TTM_PL_TT      pages of heddle_pages.c, which the card reaches over the bus
 *   TTM_PL_SYSTEM  nowhere: a managed buffer that nobody has touched yet
 *
 * The card has no aperture, so its page tables point straight at either kind of
 * memory. An evicted buffer is therefore as good as any, once it is bound anew.
 *
 * The pages count as external, so TTM does not swap them out. All of a file's
 * buffers must be in reach whenever one of its jobs runs, and TTM's limit of half
 * the RAM would have each job swap out what the next one needs.
 */
#include <drm/drm_managed.h>
#include <drm/ttm/ttm_tt.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_pages.h"
#include "heddle_placement.h"
#include "heddle_trace.h"
#include "heddle_ttm.h"
#include "heddle_vm.h"

/**
 * struct heddle_resource - a buffer's VRAM
 * @base: TTM's part
 * @owner: who is charged for it
 * @blocks: the allocation
 * @spans: the same, for searching
 */
struct heddle_resource {
	struct ttm_resource base;
	struct heddle_tenant *owner;
	struct list_head blocks;
	struct heddle_spans spans;
};

/**
 * struct heddle_tt - a buffer's host memory
 * @base: TTM's part
 * @host: the pages, while it is populated
 */
struct heddle_tt {
	struct ttm_tt base;
	struct heddle_pages host;
};

static struct heddle_device *ttm_to_device(struct ttm_device *ttm)
{
	return container_of(ttm, struct heddle_device, ttm);
}

static struct heddle_resource *to_heddle_resource(struct ttm_resource *base)
{
	return container_of(base, struct heddle_resource, base);
}

static struct heddle_tt *to_heddle_tt(struct ttm_tt *base)
{
	return container_of(base, struct heddle_tt, base);
}

static int alloc_vram(struct ttm_resource_manager *manager, struct ttm_buffer_object *ttm,
		      const struct ttm_place *place, struct ttm_resource **result)
{
	struct heddle_device *hdev = ttm_to_device(ttm->bdev);
	u64 for_tables = hdev->info.vram_size - heddle_buffer_room(hdev->info.vram_size);
	struct heddle_resource *resource = kzalloc(sizeof(*resource), GFP_KERNEL);
	int err;

	if (!resource)
		return -ENOMEM;

	INIT_LIST_HEAD(&resource->blocks);
	err = heddle_vram_take(&hdev->vram, ttm->base.size, for_tables, &resource->blocks) ?:
	      heddle_vram_get_spans(&resource->blocks, &resource->spans);
	if (err) {
		heddle_vram_free(&hdev->vram, &resource->blocks);
		kfree(resource);
		return err;
	}

	resource->owner = to_heddle_bo(&ttm->base)->owner;
	atomic64_add(ttm->base.size, &resource->owner->held);
	ttm_resource_init(ttm, place, &resource->base);
	*result = &resource->base;
	return 0;
}

static void free_vram(struct ttm_resource_manager *manager, struct ttm_resource *base)
{
	struct heddle_resource *resource = to_heddle_resource(base);

	atomic64_sub(base->size, &resource->owner->held);
	ttm_resource_fini(manager, base);
	heddle_vram_free(&ttm_to_device(manager->bdev)->vram, &resource->blocks);
	heddle_spans_fini(&resource->spans);
	kfree(resource);
}

static const struct ttm_resource_manager_func vram_funcs = {
	.alloc = alloc_vram,
	.free = free_vram,
};

/* With no aperture to share out, this only gives TTM something to put on its list. */
static int alloc_host(struct ttm_resource_manager *manager, struct ttm_buffer_object *ttm,
		      const struct ttm_place *place, struct ttm_resource **result)
{
	*result = kzalloc(sizeof(**result), GFP_KERNEL);
	if (!*result)
		return -ENOMEM;

	ttm_resource_init(ttm, place, *result);
	return 0;
}

static void free_host(struct ttm_resource_manager *manager, struct ttm_resource *resource)
{
	ttm_resource_fini(manager, resource);
	kfree(resource);
}

static const struct ttm_resource_manager_func host_funcs = {
	.alloc = alloc_host,
	.free = free_host,
};

static struct ttm_tt *tt_create(struct ttm_buffer_object *ttm, u32 flags)
{
	struct heddle_tt *tt = kzalloc(sizeof(*tt), GFP_KERNEL);

	flags |= TTM_TT_FLAG_EXTERNAL | TTM_TT_FLAG_EXTERNAL_MAPPABLE;
	if (!tt || ttm_tt_init(&tt->base, ttm, flags, ttm_cached, 0)) {
		kfree(tt);
		return NULL;
	}
	return &tt->base;
}

static int tt_populate(struct ttm_device *ttm, struct ttm_tt *tt, struct ttm_operation_ctx *context)
{
	return heddle_pages_alloc(&to_heddle_tt(tt)->host, ttm_to_device(ttm), tt->pages,
				  tt->num_pages, tt->page_flags & TTM_TT_FLAG_ZERO_ALLOC);
}

static void tt_unpopulate(struct ttm_device *ttm, struct ttm_tt *tt)
{
	heddle_pages_free(&to_heddle_tt(tt)->host);
}

static void tt_destroy(struct ttm_device *ttm, struct ttm_tt *tt)
{
	ttm_tt_fini(tt);
	kfree(to_heddle_tt(tt));
}

static const struct heddle_spans *spans_in(struct heddle_bo *bo, struct ttm_resource *resource)
{
	switch (resource->mem_type) {
	case TTM_PL_VRAM:
		return &to_heddle_resource(resource)->spans;
	case TTM_PL_TT:
		return &to_heddle_tt(bo->ttm.ttm)->host.spans;
	default:
		return NULL;
	}
}

/* Afterwards the card does not touch the buffer until its mappings have been made anew. */
static int take_from_card(struct heddle_bo *bo, struct ttm_operation_ctx *context)
{
	long left;

	/* Those who use a managed buffer can bear a fault, so they need not be stopped. */
	if (bo->kind == HEDDLE_BO_MANAGED) {
		heddle_vm_unmap_managed(bo);
		return 0;
	}

	/* First, since a file that is preempted at once asks which buffers it must bind anew. */
	drm_gpuvm_bo_gem_evict(&bo->gem, true);
	left = dma_resv_wait_timeout(bo->gem.resv, DMA_RESV_USAGE_BOOKKEEP, context->interruptible,
				     MAX_SCHEDULE_TIMEOUT);
	return min(left, 0L);
}

static int move_contents(struct heddle_bo *bo, bool evict, struct ttm_operation_ctx *context,
			 const struct heddle_spans *to)
{
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);
	u64 start_ns = ktime_get_ns();
	int err;

	err = take_from_card(bo, context) ?: heddle_mover_copy(hdev, to, bo->spans);
	trace_heddle_move(bo, to->on_bus, evict, ktime_get_ns() - start_ns, err);
	if (err)
		return err;

	heddle_count(hdev, bo->owner, to->on_bus ? HEDDLE_COUNT_MOVED_OUT : HEDDLE_COUNT_MOVED_IN,
		     bo->gem.size);
	heddle_count(hdev, bo->owner, HEDDLE_COUNT_EVICTIONS, evict);
	if (to->on_bus)
		heddle_bounces_note(&bo->bounces, start_ns);

	return 0;
}

/* TTM has taken the CPU's mappings away, and has populated the pages if they are the goal. */
static int move(struct ttm_buffer_object *ttm, bool evict, struct ttm_operation_ctx *context,
		struct ttm_resource *goal, struct ttm_place *hop)
{
	struct heddle_bo *bo = to_heddle_bo(&ttm->base);
	const struct heddle_spans *to = spans_in(bo, goal);
	bool to_vram = goal->mem_type == TTM_PL_VRAM;
	int err = 0;

	if (bo->spans)
		err = move_contents(bo, evict, context, to);
	else if (to_vram)
		err = heddle_vram_scrub(&ttm_to_device(ttm->bdev)->vram,
					&to_heddle_resource(goal)->blocks);
	if (err)
		return err;

	if (ttm->resource)
		ttm_bo_move_sync_cleanup(ttm, goal);
	else
		ttm_bo_move_null(ttm, goal);

	bo->spans = to;
	WRITE_ONCE(bo->in_vram, to_vram);
	return 0;
}

/*
 * TTM has given a dying private buffer a copy of its address space's fences, and would
 * wait for them, which preempts. But the buffer is not bound, so no job can reach it.
 */
static void release_notify(struct ttm_buffer_object *ttm)
{
	struct heddle_bo *bo = to_heddle_bo(&ttm->base);
	struct dma_resv *own = bo->gem.resv;

	if (bo->resv_owner && own != bo->resv_owner->resv && dma_resv_trylock(own)) {
		heddle_drop_fences(own, own);
		dma_resv_unlock(own);
	}
}

static int io_mem_reserve(struct ttm_device *ttm, struct ttm_resource *resource)
{
	if (resource->mem_type == TTM_PL_VRAM) {
		resource->bus.is_iomem = true;
		resource->bus.caching = ttm_write_combined;
	}
	return 0;
}

static unsigned long io_mem_pfn(struct ttm_buffer_object *ttm, unsigned long page)
{
	u64 size = PAGE_SIZE;
	u64 offset = heddle_spans_find(to_heddle_bo(&ttm->base)->spans, PFN_PHYS(page), &size);

	return PHYS_PFN(ttm_to_device(ttm->bdev)->vram_phys + offset);
}

static const struct ttm_device_funcs heddle_ttm_funcs = {
	.ttm_tt_create = tt_create,
	.ttm_tt_populate = tt_populate,
	.ttm_tt_unpopulate = tt_unpopulate,
	.ttm_tt_destroy = tt_destroy,
	.eviction_valuable = heddle_eviction_valuable,
	.evict_flags = heddle_evict_flags,
	.move = move,
	.release_notify = release_notify,
	.io_mem_reserve = io_mem_reserve,
	.io_mem_pfn = io_mem_pfn,
};

static void add_manager(struct heddle_device *hdev, struct ttm_resource_manager *manager,
			int mem_type, const struct ttm_resource_manager_func *funcs, u64 size)
{
	manager->func = funcs;
	manager->use_tt = mem_type == TTM_PL_TT;
	ttm_resource_manager_init(manager, &hdev->ttm, size);
	ttm_set_driver_manager(&hdev->ttm, mem_type, manager);
	ttm_resource_manager_set_used(manager, true);
}

/* This waits for the buffers whose death TTM has put off. */
static void release_ttm(struct drm_device *drm, void *ttm)
{
	ttm_device_fini(ttm);
}

int heddle_ttm_init(struct heddle_device *hdev)
{
	struct drm_device *drm = &hdev->drm;
	int err;

	err = ttm_device_init(&hdev->ttm, &heddle_ttm_funcs, drm->dev, drm->anon_inode->i_mapping,
			      drm->vma_offset_manager, 0);
	if (err)
		return err;

	add_manager(hdev, &hdev->vram_manager, TTM_PL_VRAM, &vram_funcs, hdev->info.vram_size);
	add_manager(hdev, &hdev->host_manager, TTM_PL_TT, &host_funcs, PFN_PHYS(totalram_pages()));
	return drmm_add_action_or_reset(drm, release_ttm, &hdev->ttm);
}
