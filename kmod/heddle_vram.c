// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The allocator of VRAM, beneath TTM. An allocation may be scattered, since the MMU
 * joins it up, so it succeeds whenever enough is free and nothing needs compacting.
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

int heddle_vram_get_spans(struct list_head *blocks, struct heddle_spans *spans)
{
	struct heddle_vram_block *block;

	if (heddle_spans_init(spans, list_count_nodes(blocks), false))
		return -ENOMEM;

	list_for_each_entry(block, blocks, link)
		heddle_spans_append(spans, block->node.start, block->node.size);

	return 0;
}

int heddle_vram_get_used(struct heddle_vram *vram, struct heddle_spans *spans)
{
	struct drm_mm_node *node;

	guard(mutex)(&vram->lock);

	if (heddle_spans_init(spans, list_count_nodes(drm_mm_nodes(&vram->mm)), false))
		return -ENOMEM;

	drm_mm_for_each_node(node, &vram->mm)
		heddle_spans_append(spans, node->start, node->size);

	return 0;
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

/**
 * heddle_vram_take() - allocates VRAM, with whatever its last owner left there
 * @vram: the allocator
 * @size: a nonzero multiple of the page size
 * @keep_free: how much must be left afterwards
 * @blocks: an empty list, which receives the allocation, or on failure perhaps a part
 *
 * Return: 0, -ENOSPC if there is not enough, or -ENOMEM.
 */
int heddle_vram_take(struct heddle_vram *vram, u64 size, u64 keep_free, struct list_head *blocks)
{
	guard(mutex)(&vram->lock);

	if (size > vram->available || vram->available - size < keep_free)
		return -ENOSPC;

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

int heddle_vram_scrub(struct heddle_vram *vram, struct list_head *blocks)
{
	struct heddle_vram_block *block;
	int err = 0;

	guard(mutex)(&vram->scrub_lock);

	list_for_each_entry(block, blocks, link)
		err = err ?: heddle_hw_scrub(vram->hw, block->node.start, block->node.size);

	return err;
}

int heddle_vram_alloc(struct heddle_vram *vram, u64 size, struct list_head *blocks)
{
	int err = heddle_vram_take(vram, size, 0, blocks) ?: heddle_vram_scrub(vram, blocks);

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
