/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_VRAM_H
#define HEDDLE_VRAM_H

#include <drm/drm_mm.h>
#include <linux/list.h>
#include <linux/mutex.h>

#include "heddle_spans.h"

struct heddle_hw;

/**
 * struct heddle_vram - the allocator of a card's memory
 */
struct heddle_vram {
	/** @hw: the card, for its scrubber */
	struct heddle_hw *hw;
	/** @scrub_lock: serialises the scrubber */
	struct mutex scrub_lock;
	/** @lock: guards the rest */
	struct mutex lock;
	/** @mm: the blocks that are taken */
	struct drm_mm mm;
	/** @available: the bytes that are not */
	u64 available;
};

/**
 * struct heddle_vram_block - a contiguous part of an allocation
 * @node: where it lies
 * @link: in the allocation's list
 */
struct heddle_vram_block {
	struct drm_mm_node node;
	struct list_head link;
};

void heddle_vram_init(struct heddle_vram *vram, struct heddle_hw *hw, u64 size);
void heddle_vram_fini(struct heddle_vram *vram);

int heddle_vram_take(struct heddle_vram *vram, u64 size, u64 keep_free, struct list_head *blocks);
int heddle_vram_scrub(struct heddle_vram *vram, struct list_head *blocks);
/* Both of those, with nothing kept free. */
int heddle_vram_alloc(struct heddle_vram *vram, u64 size, struct list_head *blocks);
void heddle_vram_free(struct heddle_vram *vram, struct list_head *blocks);
u64 heddle_vram_available(struct heddle_vram *vram);

/* The spans of one allocation, and of all. Both return 0 or -ENOMEM. */
int heddle_vram_get_spans(struct list_head *blocks, struct heddle_spans *spans);
int heddle_vram_get_used(struct heddle_vram *vram, struct heddle_spans *spans);

#endif
