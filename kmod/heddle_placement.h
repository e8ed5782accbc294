/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_PLACEMENT_H
#define HEDDLE_PLACEMENT_H

#include <drm/ttm/ttm_bo.h>
#include <drm/ttm/ttm_placement.h>

#include "core/heddle_residency.h"

struct heddle_bo;

/**
 * enum heddle_goal - where a buffer is to go, and why
 * @HEDDLE_GOAL_NOWHERE: it needs no memory until it is touched
 * @HEDDLE_GOAL_HOST: to host memory
 * @HEDDLE_GOAL_NEW: to VRAM, or failing that to host memory; no job is waiting for it
 * @HEDDLE_GOAL_RETURN: back to VRAM, though no job has named it
 * @HEDDLE_GOAL_USE: to VRAM for a job, at the cost of its owner's idle buffers too
 * @HEDDLE_GOAL_TABLES: to VRAM at any cost, to make room for page tables
 */
enum heddle_goal {
	HEDDLE_GOAL_NOWHERE,
	HEDDLE_GOAL_HOST,
	HEDDLE_GOAL_NEW,
	HEDDLE_GOAL_RETURN,
	HEDDLE_GOAL_USE,
	HEDDLE_GOAL_TABLES,
};

/**
 * struct heddle_placement - a goal, in TTM's terms
 * @base: the list of @places
 * @places: in order of preference. VRAM is never the second.
 * @context: how TTM may go about it
 * @claim: what the rules of eviction need to know
 * @claimant: who makes it
 * @patience: jiffies that may still be spent in waiting for ordinary jobs
 */
struct heddle_placement {
	struct ttm_placement base;
	struct ttm_place places[2];
	struct ttm_operation_ctx context;
	struct heddle_claim claim;
	struct heddle_tenant *claimant;
	long patience;
};

void heddle_placement_init(struct heddle_placement *placement, struct heddle_bo *bo,
			   enum heddle_goal goal);
/* Call this once TTM has placed the buffer, or has left it where it was. */
void heddle_placement_done(const struct heddle_placement *placement, const struct heddle_bo *bo);

/* These need the buffer's reservation, locked on its own: TTM then only tries others' locks. */
int heddle_place(struct heddle_bo *bo, enum heddle_goal goal);
/* These move a buffer only if that is allowed, and needs no long wait for its jobs. */
void heddle_try_vram(struct heddle_bo *bo, enum heddle_goal goal);
int heddle_try_host(struct heddle_bo *bo);
/* A hint, which needs no lock: whether heddle_try_vram() is worth calling. */
bool heddle_wants_vram(const struct heddle_bo *bo, u64 now_ns);

/* For struct ttm_device_funcs. */
bool heddle_eviction_valuable(struct ttm_buffer_object *ttm, const struct ttm_place *place);
void heddle_evict_flags(struct ttm_buffer_object *ttm, struct ttm_placement *placement);

#endif
