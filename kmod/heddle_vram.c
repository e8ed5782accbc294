// SPDX-License-Identifier: GPL-2.0 OR MIT
/* VRAM is never evicted or moved: an allocation keeps its blocks until it is freed. */
#include "core/heddle_hw.h"
#include "heddle_vram.h"
#include "uapi/heddle_mmu.h"

int heddle_vram_init(struct heddle_vram *vram, struct heddle_hw *hw, u64 size)
{
	vram->hw = hw;
	mutex_init(&vram->scrub_lock);
	mutex_init(&vram->lock);
	return gpu_buddy_init(&vram->buddy, size, HEDDLE_PAGE_SIZE);
}

void heddle_vram_fini(struct heddle_vram *vram)
{
	gpu_buddy_fini(&vram->buddy);
	mutex_destroy(&vram->lock);
	mutex_destroy(&vram->scrub_lock);
}

/* Steps to the next run of adjacent blocks, and returns false after the last. */
bool heddle_vram_next_span(struct heddle_vram *vram, struct list_head *blocks,
			   struct heddle_vram_cursor *cursor)
{
	struct gpu_buddy_block *block = list_prepare_entry(cursor->last, blocks, link);
	struct heddle_span *span = &cursor->span;

	span->start += span->size;
	span->size = 0;

	list_for_each_entry_continue(block, blocks, link) {
		if (!span->size)
			span->address = gpu_buddy_block_offset(block);
		else if (gpu_buddy_block_offset(block) != span->address + span->size)
			break;

		span->size += gpu_buddy_block_size(&vram->buddy, block);
		cursor->last = block;
	}
	return span->size;
}

static int take_blocks(struct heddle_vram *vram, u64 size, struct list_head *blocks)
{
	u64 alignment = size < HEDDLE_LARGE_PAGE_SIZE ? HEDDLE_PAGE_SIZE : HEDDLE_LARGE_PAGE_SIZE;
	struct gpu_buddy *buddy = &vram->buddy;

	guard(mutex)(&vram->lock);

	if (size > buddy->avail)
		return -ENOMEM;

	/* The card is fastest on one aligned span. Failing that, the largest blocks come first. */
	if (gpu_buddy_alloc_blocks(buddy, 0, buddy->size, size, alignment, blocks,
				   GPU_BUDDY_CONTIGUOUS_ALLOCATION) &&
	    gpu_buddy_alloc_blocks(buddy, 0, buddy->size, size, HEDDLE_PAGE_SIZE, blocks, 0))
		return -ENOMEM;

	return 0;
}

static int scrub_blocks(struct heddle_vram *vram, struct list_head *blocks)
{
	struct heddle_vram_cursor cursor = {};
	int err = 0;

	guard(mutex)(&vram->scrub_lock);

	while (!err && heddle_vram_next_span(vram, blocks, &cursor))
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
	int err = take_blocks(vram, size, blocks);

	if (err)
		return err;

	err = scrub_blocks(vram, blocks);
	if (err)
		heddle_vram_free(vram, blocks);

	return err;
}

void heddle_vram_free(struct heddle_vram *vram, struct list_head *blocks)
{
	guard(mutex)(&vram->lock);
	gpu_buddy_free_list(&vram->buddy, blocks, 0);
}

u64 heddle_vram_available(struct heddle_vram *vram)
{
	guard(mutex)(&vram->lock);
	return vram->buddy.avail;
}
