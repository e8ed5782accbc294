// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * VRAM is never evicted or moved: an allocation keeps its blocks until it is freed.
 *
 * This uses drm_mm and not the buddy allocator, which in Linux 6.12 corrupts its
 * free trees when it cannot allocate a node. drm_mm allocates nothing itself.
 */
#include <linux/slab.h>

#include "core/heddle_hw.h"
#include "heddle_vram.h"
#include "uapi/heddle_mmu.h"

void heddle_vram_init(struct heddle_vram *vram, struct heddle_hw *hw, u64 size)
{
	vram->hw = hw;
	vram->available = size;
	mutex_init(&vram->scrub_lock);
	mutex_init(&vram->lock);
	drm_mm_init(&vram->mm, 0, size);
}

void heddle_vram_fini(struct heddle_vram *vram)
{
	drm_mm_takedown(&vram->mm);
	mutex_destroy(&vram->lock);
	mutex_destroy(&vram->scrub_lock);
}

/* Steps to the next block, and returns false after the last. */
bool heddle_vram_next_span(struct list_head *blocks, struct heddle_vram_cursor *cursor)
{
	struct list_head *next = cursor->last ? cursor->last->link.next : blocks->next;

	if (list_is_head(next, blocks))
		return false;

	cursor->last = list_entry(next, struct heddle_vram_block, link);
	cursor->span.start += cursor->span.size;
	cursor->span.address = cursor->last->node.start;
	cursor->span.size = cursor->last->node.size;
	return true;
}

/* Places @node on @size bytes, or failing that on fewer. */
static int place_node(struct drm_mm *mm, struct drm_mm_node *node, u64 size)
{
	u64 alignment = size < HEDDLE_LARGE_PAGE_SIZE ? 0 : HEDDLE_LARGE_PAGE_SIZE;
	struct drm_mm_node *hole;
	u64 start, end;

	/* The card is fastest on one aligned span. */
	if (!drm_mm_insert_node_generic(mm, node, size, alignment, 0, DRM_MM_INSERT_BEST))
		return 0;

	drm_mm_for_each_hole(hole, mm, start, end) {
		node->start = start;
		node->size = min(size, end - start);
		return drm_mm_reserve_node(mm, node);
	}
	return -ENOSPC;
}

/* On failure, @blocks may hold a part. */
static int take_blocks(struct heddle_vram *vram, u64 size, struct list_head *blocks)
{
	guard(mutex)(&vram->lock);

	if (size > vram->available)
		return -ENOMEM;

	while (size) {
		struct heddle_vram_block *block = kzalloc(sizeof(*block), GFP_KERNEL_ACCOUNT);

		if (!block || place_node(&vram->mm, &block->node, size)) {
			kfree(block);
			return -ENOMEM;
		}
		list_add_tail(&block->link, blocks);
		vram->available -= block->node.size;
		size -= block->node.size;
	}
	return 0;
}

static int scrub_blocks(struct heddle_vram *vram, struct list_head *blocks)
{
	struct heddle_vram_cursor cursor = {};
	int err = 0;

	guard(mutex)(&vram->scrub_lock);

	while (!err && heddle_vram_next_span(blocks, &cursor))
		err = heddle_hw_scrub(vram->hw, cursor.span.address, cursor.span.size);

	return err;
}

/**
 * heddle_vram_alloc() - allocates zeroed VRAM
 * @vram: the allocator
 * @size: a nonzero multiple of the page size
 * @blocks: an empty list, which receives the allocation
 *
 * Return: 0, -ENOMEM, or the scrubber's error.
 */
int heddle_vram_alloc(struct heddle_vram *vram, u64 size, struct list_head *blocks)
{
	int err = take_blocks(vram, size, blocks) ?: scrub_blocks(vram, blocks);

	if (err)
		heddle_vram_free(vram, blocks);

	return err;
}

void heddle_vram_free(struct heddle_vram *vram, struct list_head *blocks)
{
	struct heddle_vram_block *block, *next;

	guard(mutex)(&vram->lock);

	list_for_each_entry_safe(block, next, blocks, link) {
		vram->available += block->node.size;
		drm_mm_remove_node(&block->node);
		kfree(block);
	}
	INIT_LIST_HEAD(blocks);
}

u64 heddle_vram_available(struct heddle_vram *vram)
{
	guard(mutex)(&vram->lock);
	return vram->available;
}
