// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Deciding where buffers go. TTM walks its LRU list when VRAM is full, and asks
 * here about each buffer. The rules are those of core/heddle_residency.h.
 *
 * A long-running job is no obstacle to an eviction, since waiting for its preempt
 * fence stops it. An ordinary job cannot be stopped, and may take minutes, so a
 * claim waits only briefly for those and then passes the buffer over.
 */
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_exec.h"
#include "heddle_pages.h"
#include "heddle_placement.h"
#include "heddle_preempt.h"

#define PATIENCE	(HZ / 2)

static const struct ttm_place in_host = { .mem_type = TTM_PL_TT };

void heddle_placement_init(struct heddle_placement *placement, struct heddle_bo *bo,
			   enum heddle_goal goal)
{
	*placement = (struct heddle_placement){
		.base = { .num_placement = 1, .placement = placement->places },
		.places = {
			{ .mem_type = TTM_PL_VRAM },
			{ .mem_type = TTM_PL_TT, .flags = TTM_PL_FLAG_FALLBACK },
		},
		.context = { .interruptible = true, .allow_res_evict = true, .resv = bo->gem.resv },
		.claim = {
			.size = bo->gem.size,
			.held = atomic64_read(&bo->owner->held),
			.now_ns = ktime_get_ns(),
			.spare_own = goal != HEDDLE_GOAL_USE,
			.is_table = goal == HEDDLE_GOAL_TABLES,
		},
		.claimant = bo->owner,
		.patience = PATIENCE,
	};

	if (goal == HEDDLE_GOAL_NOWHERE)
		placement->places[0].mem_type = TTM_PL_SYSTEM;
	else if (goal == HEDDLE_GOAL_HOST)
		placement->places[0] = in_host;
	else if (goal == HEDDLE_GOAL_NEW)
		placement->base.num_placement = 2;
}

/* Whether all fences but preempt fences have signalled, after a wait of up to @patience. */
static bool await_ordinary_jobs(struct heddle_bo *bo, long *patience)
{
	struct dma_resv_iter cursor;
	struct dma_fence *fence;

	dma_resv_for_each_fence(&cursor, bo->gem.resv, DMA_RESV_USAGE_BOOKKEEP, fence) {
		if (heddle_is_preempt_fence(fence) || dma_fence_is_signaled(fence))
			continue;
		if (*patience > 0)
			*patience = dma_fence_wait_timeout(fence, true, *patience);
		if (*patience <= 0)
			return false;
	}
	return true;
}

bool heddle_eviction_valuable(struct ttm_buffer_object *ttm, const struct ttm_place *place)
{
	struct heddle_bo *bo = to_heddle_bo(&ttm->base);
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);
	struct heddle_placement *placement;
	struct heddle_occupant occupant;
	long no_time = 0;

	/* TTM also asks before it swaps, which these pages are not for, and for a cgroup. */
	if (!place || place->mem_type != TTM_PL_VRAM)
		return false;

	placement = container_of(place, struct heddle_placement, places[0]);
	if (READ_ONCE(hdev->error) || placement->claim.size > heddle_buffer_room(hdev->info.vram_size))
		return false;

	occupant = (struct heddle_occupant){
		.held = atomic64_read(&bo->owner->held),
		.used_ns = max(READ_ONCE(bo->used_ns), READ_ONCE(bo->owner->submitted_ns)),
		.is_own = bo->owner == placement->claimant,
		.in_use = heddle_exec_is_using(bo) || !await_ordinary_jobs(bo, &no_time),
	};
	return heddle_may_evict(&placement->claim, &occupant) &&
	       heddle_pages_are_available(bo->gem.size) &&
	       await_ordinary_jobs(bo, &placement->patience) &&
	       ttm_bo_eviction_valuable(ttm, place);
}

void heddle_evict_flags(struct ttm_buffer_object *ttm, struct ttm_placement *placement)
{
	*placement = (struct ttm_placement){ .num_placement = 1, .placement = &in_host };
}

int heddle_place(struct heddle_bo *bo, enum heddle_goal goal)
{
	struct heddle_placement placement;

	heddle_placement_init(&placement, bo, goal);
	return ttm_bo_validate(&bo->ttm, &placement.base, &placement.context);
}

bool heddle_wants_vram(const struct heddle_bo *bo, u64 now_ns)
{
	u64 refused_ns = READ_ONCE(bo->refused_ns);

	return !READ_ONCE(bo->in_vram) &&
	       (!refused_ns || now_ns >= refused_ns + HEDDLE_RESIDENCY_PERIOD_NS);
}

void heddle_try_vram(struct heddle_bo *bo, enum heddle_goal goal)
{
	long no_time = 0;

	if (!heddle_wants_vram(bo, ktime_get_ns()))
		return;

	/* A pinned buffer is refused by TTM. */
	if (!await_ordinary_jobs(bo, &no_time) || heddle_place(bo, goal))
		WRITE_ONCE(bo->refused_ns, ktime_get_ns());
}

void heddle_try_host(struct heddle_bo *bo)
{
	long no_time = 0;

	if (await_ordinary_jobs(bo, &no_time))
		heddle_place(bo, HEDDLE_GOAL_HOST);
}
