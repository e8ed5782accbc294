// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The VRAM allocator. */
#include <kunit/test.h>
#include <linux/sizes.h>

#include "heddle_fake_card.h"
#include "kmod/heddle_vram.h"

/* Not a power of two, so the allocator has several roots. */
#define VRAM_SIZE	(22 * SZ_1M)
#define ALLOCATIONS	22

struct fixture {
	struct fake_card *card;
	struct heddle_vram vram;
	struct list_head blocks[ALLOCATIONS];
};

static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	f->card = heddle_fake_card(test);
	for (int i = 0; i < ALLOCATIONS; i++)
		INIT_LIST_HEAD(&f->blocks[i]);

	heddle_vram_init(&f->vram, &f->card->hw, VRAM_SIZE);
	test->priv = f;
	return 0;
}

static void tear_down(struct kunit *test)
{
	struct fixture *f = test->priv;

	if (!f)
		return;

	for (int i = 0; i < ALLOCATIONS; i++)
		heddle_vram_free(&f->vram, &f->blocks[i]);

	KUNIT_EXPECT_EQ(test, heddle_vram_available(&f->vram), VRAM_SIZE);
	heddle_vram_fini(&f->vram);
}

/* Allocates, and expects one span. */
static u64 alloc_contiguous(struct kunit *test, int index, u64 size)
{
	struct fixture *f = test->priv;
	struct heddle_vram_block *block;

	KUNIT_ASSERT_EQ(test, heddle_vram_alloc(&f->vram, size, &f->blocks[index]), 0);
	block = list_first_entry(&f->blocks[index], struct heddle_vram_block, link);
	KUNIT_EXPECT_EQ(test, block->node.size, size);
	KUNIT_EXPECT_LE(test, block->node.start + size, VRAM_SIZE);
	return block->node.start;
}

static void odd_sizes_waste_nothing(struct kunit *test)
{
	struct fixture *f = test->priv;

	alloc_contiguous(test, 0, 3 * SZ_4K);
	alloc_contiguous(test, 1, SZ_4M + SZ_4K);
	KUNIT_EXPECT_EQ(test, heddle_vram_available(&f->vram), VRAM_SIZE - SZ_4M - 4 * SZ_4K);
}

static void large_allocations_suit_large_pages(struct kunit *test)
{
	alloc_contiguous(test, 0, SZ_4K);
	KUNIT_EXPECT_EQ(test, alloc_contiguous(test, 1, SZ_2M + SZ_8K) % SZ_2M, 0);
	KUNIT_EXPECT_EQ(test, alloc_contiguous(test, 2, 3 * SZ_2M) % SZ_2M, 0);
}

static void allocations_are_disjoint(struct kunit *test)
{
	unsigned long taken = 0;

	for (int i = 0; i < ALLOCATIONS; i++)
		taken |= BIT(alloc_contiguous(test, i, SZ_1M) / SZ_1M);

	KUNIT_EXPECT_EQ(test, taken, GENMASK(ALLOCATIONS - 1, 0));
}

static void the_last_page_can_be_had(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, heddle_vram_alloc(&f->vram, VRAM_SIZE - SZ_4K, &f->blocks[0]), 0);
	KUNIT_EXPECT_EQ(test, heddle_vram_alloc(&f->vram, SZ_8K, &f->blocks[1]), -ENOSPC);
	KUNIT_EXPECT_EQ(test, heddle_vram_alloc(&f->vram, SZ_4K, &f->blocks[1]), 0);
	KUNIT_EXPECT_EQ(test, heddle_vram_available(&f->vram), 0);
}

static void absurd_sizes_are_refused(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, heddle_vram_alloc(&f->vram, -(u64)SZ_4K, &f->blocks[0]), -ENOSPC);
	KUNIT_EXPECT_TRUE(test, list_empty(&f->blocks[0]));
}

static void holes_are_gathered_and_scrubbed(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct heddle_spans spans;
	int owner[ALLOCATIONS];

	for (int i = 0; i < ALLOCATIONS; i++)
		owner[alloc_contiguous(test, i, SZ_1M) / SZ_1M] = i;
	for (int megabyte = 0; megabyte < ALLOCATIONS; megabyte += 2)
		heddle_vram_free(&f->vram, &f->blocks[owner[megabyte]]);

	f->card->scrub_count = 0;
	KUNIT_ASSERT_EQ(test, heddle_vram_alloc(&f->vram, 11 * SZ_1M, &f->blocks[owner[0]]), 0);
	KUNIT_ASSERT_EQ(test, f->card->scrub_count, 11);

	KUNIT_ASSERT_EQ(test, heddle_vram_get_spans(&f->blocks[owner[0]], &spans), 0);
	KUNIT_ASSERT_EQ(test, spans.count, 11);
	for (int i = 0; i < 11; i++) {
		KUNIT_EXPECT_EQ(test, spans.items[i].start, i * SZ_1M);
		KUNIT_EXPECT_EQ(test, spans.items[i].size, SZ_1M);
		KUNIT_EXPECT_EQ(test, spans.items[i].address % SZ_2M, 0);
		KUNIT_EXPECT_EQ(test, f->card->scrubs[i].offset, spans.items[i].address);
		KUNIT_EXPECT_EQ(test, f->card->scrubs[i].size, SZ_1M);
	}
	heddle_spans_fini(&spans);
}

static void a_reserve_is_left_free(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, heddle_vram_take(&f->vram, SZ_8K, VRAM_SIZE - SZ_4K, f->blocks),
			-ENOSPC);
	KUNIT_EXPECT_EQ(test, heddle_vram_take(&f->vram, SZ_4K, VRAM_SIZE - SZ_4K, f->blocks), 0);
}

static void unscrubbed_memory_is_not_handed_out(struct kunit *test)
{
	struct fixture *f = test->priv;

	f->card->scrub_result = HEDDLE_SCRUB_REFUSED;
	KUNIT_EXPECT_EQ(test, heddle_vram_alloc(&f->vram, SZ_1M, &f->blocks[0]), -EIO);
	KUNIT_EXPECT_TRUE(test, list_empty(&f->blocks[0]));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(odd_sizes_waste_nothing),
	KUNIT_CASE(large_allocations_suit_large_pages),
	KUNIT_CASE(allocations_are_disjoint),
	KUNIT_CASE(the_last_page_can_be_had),
	KUNIT_CASE(absurd_sizes_are_refused),
	KUNIT_CASE(holes_are_gathered_and_scrubbed),
	KUNIT_CASE(a_reserve_is_left_free),
	KUNIT_CASE(unscrubbed_memory_is_not_handed_out),
	{}
};

static struct kunit_suite suite = {
	.name = "heddle_vram",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};

kunit_test_suite(suite);
