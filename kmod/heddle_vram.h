/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_VRAM_H
#define HEDDLE_VRAM_H

#include <drm/drm_mm.h>
#include <linux/list.h>
#include <linux/mutex.h>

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

/**
 * struct heddle_span - a contiguous part of an allocation or buffer
 * @start: where in the whole it starts
 * @address: its VRAM offset or bus address
 * @size: its length
 */
struct heddle_span {
	u64 start;
	u64 address;
	u64 size;
};

/**
 * struct heddle_vram_cursor - a place in an allocation; zeroed, it is before the first span
 * @span: the current span
 * @last: its block
 */
struct heddle_vram_cursor {
	struct heddle_span span;
	struct heddle_vram_block *last;
};

void heddle_vram_init(struct heddle_vram *vram, struct heddle_hw *hw, u64 size);
void heddle_vram_fini(struct heddle_vram *vram);

int heddle_vram_alloc(struct heddle_vram *vram, u64 size, struct list_head *blocks);
void heddle_vram_free(struct heddle_vram *vram, struct list_head *blocks);
u64 heddle_vram_available(struct heddle_vram *vram);

bool heddle_vram_next_span(struct list_head *blocks, struct heddle_vram_cursor *cursor);

#endif
