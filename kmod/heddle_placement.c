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
/* How long nobody waits again for a client whose jobs were too slow. */
#define STUBBORN_NS	(60 * NSEC_PER_SEC)

static const struct ttm_place in_host = { .mem_type = TTM_PL_TT };

static bool is_recent(u64 time_ns, u64 now_ns, u64 period_ns)
{
	return time_ns && now_ns < time_ns + period_ns;
}

static struct heddle_refusal *last_refusal(const struct heddle_placement *placement)
{
	return &placement->claimant->refusals[placement->claim.spare_own];
}

/* Each refusal walks all of VRAM's buffers, so after one, only a much smaller claim tries. */
static bool is_hopeless(const struct heddle_placement *placement)
{
	const struct heddle_refusal *last = last_refusal(placement);

	return is_recent(READ_ONCE(last->time_ns), placement->claim.now_ns,
			 HEDDLE_RESIDENCY_PERIOD_NS) &&
	       placement->claim.size > READ_ONCE(last->size) / 2;
}

void heddle_placement_done(const struct heddle_placement *placement, const struct heddle_bo *bo)
{
	const struct ttm_place *first = &placement->places[0];

	if (first->mem_type != TTM_PL_VRAM || first->flags & TTM_PL_FLAG_DESIRED || bo->in_vram)
		return;

	WRITE_ONCE(last_refusal(placement)->time_ns, ktime_get_ns());
	WRITE_ONCE(last_refusal(placement)->size, placement->claim.size);
}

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

	/* TTM evicts nothing for a place that is only desired. */
	if (placement->places[0].mem_type == TTM_PL_VRAM && goal != HEDDLE_GOAL_TABLES &&
	    is_hopeless(placement))
		placement->places[0].flags = TTM_PL_FLAG_DESIRED;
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

static bool has_ordinary_jobs(struct heddle_bo *bo)
{
	long no_time = 0;

	return !await_ordinary_jobs(bo, &no_time);
}

static bool await_occupant(struct heddle_placement *placement, struct heddle_bo *bo)
{
	if (is_recent(READ_ONCE(bo->owner->stubborn_ns), placement->claim.now_ns, STUBBORN_NS))
		return !has_ordinary_jobs(bo);
	if (await_ordinary_jobs(bo, &placement->patience))
		return true;

	WRITE_ONCE(bo->owner->stubborn_ns, ktime_get_ns());
	return false;
}

bool heddle_eviction_valuable(struct ttm_buffer_object *ttm, const struct ttm_place *place)
{
	struct heddle_bo *bo = to_heddle_bo(&ttm->base);
	struct heddle_device *hdev = to_heddle_device(bo->gem.dev);
	struct heddle_placement *placement;
	struct heddle_occupant occupant;

	/* TTM also asks before it swaps, which these pages are not for, and for a cgroup. */
	if (!place || place->mem_type != TTM_PL_VRAM)
		return false;

	placement = container_of(place, struct heddle_placement, places[0]);
	if (READ_ONCE(hdev->error) ||
	    placement->claim.size > heddle_buffer_room(hdev->info.vram_size))
		return false;

	occupant = (struct heddle_occupant){
		.held = atomic64_read(&bo->owner->held),
		.used_ns = max(READ_ONCE(bo->used_ns), READ_ONCE(bo->owner->submitted_ns)),
		.is_own = bo->owner == placement->claimant,
		.in_use = heddle_exec_is_using(bo) || has_ordinary_jobs(bo),
	};
	return heddle_may_evict(&placement->claim, &occupant) &&
	       heddle_pages_are_available(bo->gem.size) &&
	       await_occupant(placement, bo) && ttm_bo_eviction_valuable(ttm, place);
}

void heddle_evict_flags(struct ttm_buffer_object *ttm, struct ttm_placement *placement)
{
	*placement = (struct ttm_placement){ .num_placement = 1, .placement = &in_host };
}

int heddle_place(struct heddle_bo *bo, enum heddle_goal goal)
{
	struct heddle_placement placement;
	int err;

	heddle_placement_init(&placement, bo, goal);
	err = ttm_bo_validate(&bo->ttm, &placement.base, &placement.context);
	heddle_placement_done(&placement, bo);
	return err;
}

bool heddle_wants_vram(const struct heddle_bo *bo, u64 now_ns)
{
	return !READ_ONCE(bo->in_vram) &&
	       !is_recent(READ_ONCE(bo->refused_ns), now_ns, HEDDLE_RESIDENCY_PERIOD_NS);
}

void heddle_try_vram(struct heddle_bo *bo, enum heddle_goal goal)
{
	if (!heddle_wants_vram(bo, ktime_get_ns()))
		return;

	if (bo->ttm.pin_count || has_ordinary_jobs(bo) || heddle_place(bo, goal))
		WRITE_ONCE(bo->refused_ns, ktime_get_ns());
}

int heddle_try_host(struct heddle_bo *bo)
{
	long patience = PATIENCE;

	if (bo->in_vram && !await_ordinary_jobs(bo, &patience))
		return -EBUSY;

	return heddle_place(bo, HEDDLE_GOAL_HOST);
}
