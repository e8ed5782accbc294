// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The page tables, judged by walking their entries as the card would. */
#include <kunit/test.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#include "kmod/core/heddle_pt.h"

#define TABLES	24
#define UPPER	0xffff800000000000ULL

/* Rights, and the entry of a page that has them. */
#define RO		0x02
#define RW		0x06
#define HOST_RX		0x1a
#define PAGE_OF(address, rights)	((address) | (rights) | 1)

struct fixture {
	struct heddle_pt pt;
	struct heddle_pt_table tables[TABLES];
	u64 vram[TABLES][512];
	unsigned long taken;
	unsigned int limit;
	unsigned int flushes;
};

static struct fixture *to_fixture(struct heddle_pt *pt)
{
	return container_of(pt, struct fixture, pt);
}

static unsigned int tables_taken(struct fixture *f)
{
	return hweight_long(f->taken);
}

static struct heddle_pt_table *alloc_table(struct heddle_pt *pt)
{
	struct fixture *f = to_fixture(pt);
	unsigned int index = ffz(f->taken);

	if (tables_taken(f) >= f->limit)
		return NULL;

	__set_bit(index, &f->taken);
	memset(f->vram[index], 0, SZ_4K);
	memset(&f->tables[index], 0, sizeof(f->tables[index]));
	f->tables[index].vram_offset = index * SZ_4K;
	return &f->tables[index];
}

static void free_table(struct heddle_pt *pt, struct heddle_pt_table *table)
{
	struct fixture *f = to_fixture(pt);

	/* A walk that strays into a freed table finds pages that no test mapped. */
	memset(f->vram[table - f->tables], 0xff, SZ_4K);
	__clear_bit(table - f->tables, &f->taken);
}

static void write_entry(struct heddle_pt *pt, u64 vram_offset, u64 entry)
{
	to_fixture(pt)->vram[vram_offset / SZ_4K][vram_offset % SZ_4K / 8] = entry;
}

static void flush(struct heddle_pt *pt)
{
	to_fixture(pt)->flushes++;
}

static const struct heddle_pt_ops ops = {
	.alloc_table = alloc_table,
	.free_table = free_table,
	.write_entry = write_entry,
	.flush = flush,
};

static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	if (!f)
		return -ENOMEM;

	f->limit = TABLES;
	test->priv = f;
	return heddle_pt_init(&f->pt, &ops);
}

static void tear_down(struct kunit *test)
{
	struct fixture *f = test->priv;

	if (!f)
		return;

	heddle_pt_fini(&f->pt);
	KUNIT_EXPECT_EQ(test, f->taken, 0);
}

/* The entry that a 4 KiB page at @va would have, or 0 if it faults. */
static u64 walk(struct fixture *f, u64 va)
{
	u64 table = f->pt.root->vram_offset;

	for (int shift = 39; shift >= 12; shift -= 9) {
		u64 entry = f->vram[table / SZ_4K][(va >> shift) & 511];

		if (!(entry & 1))
			return 0;
		if (entry & 0xe)
			return entry + (va & (BIT_ULL(shift) - SZ_4K));

		table = entry - 1;
	}
	return 0;
}

static int map(struct fixture *f, u64 va, u64 address, u64 size, u64 rights)
{
	const struct heddle_pt_run run = { va, address, size, rights };
	int err = heddle_pt_prepare_map(&f->pt, &run);

	if (err)
		heddle_pt_trim(&f->pt, va, size);
	else
		heddle_pt_map(&f->pt, &run);

	heddle_pt_flush(&f->pt);
	return err;
}

static int unmap(struct fixture *f, u64 va, u64 size)
{
	int err = heddle_pt_prepare_unmap(&f->pt, va, size);

	if (!err)
		heddle_pt_unmap(&f->pt, va, size);

	heddle_pt_flush(&f->pt);
	return err;
}

static void one_page_takes_four_tables(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, map(f, UPPER + SZ_4K, 0x123456000, SZ_4K, HOST_RX), 0);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_4K), 0x12345601b);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER), 0);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_8K), 0);
	KUNIT_EXPECT_EQ_MSG(test, walk(f, SZ_4K), 0, "the lower half is another place");
	KUNIT_EXPECT_EQ(test, tables_taken(f), 4);
}

static void aligned_memory_gets_large_pages(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, map(f, UPPER, SZ_2M, SZ_8M, RW), 0);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_8M - SZ_4K), PAGE_OF(0x9ff000, RW));
	KUNIT_EXPECT_EQ(test, tables_taken(f), 3);
}

static void unaligned_memory_gets_small_pages(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, map(f, UPPER, SZ_4K, SZ_4M, RW), 0);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_2M), PAGE_OF(0x201000, RW));
	KUNIT_EXPECT_EQ(test, tables_taken(f), 5);
}

static void a_range_may_span_root_entries(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, map(f, BIT_ULL(39) - SZ_4K, 0, SZ_8K, RO), 0);
	KUNIT_EXPECT_EQ(test, walk(f, BIT_ULL(39) - SZ_4K), PAGE_OF(0, RO));
	KUNIT_EXPECT_EQ(test, walk(f, BIT_ULL(39)), PAGE_OF(SZ_4K, RO));
	KUNIT_EXPECT_EQ(test, tables_taken(f), 7);
}

static void a_hole_splits_a_large_page(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, map(f, UPPER, SZ_4M, SZ_2M, RW), 0);
	KUNIT_ASSERT_EQ(test, unmap(f, UPPER + SZ_1M, SZ_4K), 0);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_1M - SZ_4K), PAGE_OF(0x4ff000, RW));
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_1M), 0);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_1M + SZ_4K), PAGE_OF(0x501000, RW));
}

static void a_large_page_replaces_a_table(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, map(f, UPPER, 0, SZ_4K, RO), 0);
	KUNIT_ASSERT_EQ(test, map(f, UPPER, SZ_2M, SZ_2M, RW), 0);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER), PAGE_OF(SZ_2M, RW));
	KUNIT_EXPECT_EQ(test, tables_taken(f), 3);
}

static void only_a_changed_page_needs_a_flush(struct kunit *test)
{
	struct fixture *f = test->priv;

	map(f, UPPER, 0, SZ_8K, RW);
	map(f, UPPER, 0, SZ_8K, RW);
	unmap(f, UPPER + SZ_8K, SZ_1G);
	KUNIT_EXPECT_EQ(test, f->flushes, 0);
	map(f, UPPER, 0, SZ_8K, RO);
	KUNIT_EXPECT_EQ(test, f->flushes, 1);
	unmap(f, UPPER, SZ_4K);
	KUNIT_EXPECT_EQ(test, f->flushes, 2);
}

static void tables_outlive_their_pages_until_the_flush(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, map(f, UPPER + SZ_1G, 0, SZ_4K, RW), 0);
	heddle_pt_unmap(&f->pt, UPPER, HEDDLE_VA_DEVICE_END - UPPER);
	KUNIT_EXPECT_EQ(test, walk(f, UPPER + SZ_1G), 0);
	KUNIT_EXPECT_EQ(test, tables_taken(f), 4);
	heddle_pt_flush(&f->pt);
	KUNIT_EXPECT_EQ(test, tables_taken(f), 1);
}

static void a_failed_map_leaves_no_table(struct kunit *test)
{
	struct fixture *f = test->priv;

	for (f->limit = 1; f->limit < 7; f->limit++) {
		KUNIT_EXPECT_EQ(test, map(f, BIT_ULL(39) - SZ_4K, 0, SZ_8K, RO), -ENOMEM);
		KUNIT_EXPECT_EQ(test, tables_taken(f), 1);
	}
}

/* The window of the random test straddles two level-1 tables. */
#define WINDOW		(UPPER + SZ_1G - SZ_4M)
#define WINDOW_PAGES	2048

/* A page of the window, or its end; as often as not on the edge of a large page. */
static u32 random_page(struct rnd_state *seed)
{
	u32 page = prandom_u32_state(seed) % (WINDOW_PAGES + 1);

	return prandom_u32_state(seed) & 1 ? page : roundup(page, 512);
}

static void change_at_random(struct fixture *f, struct rnd_state *seed, u64 *expected)
{
	static const u64 choices[] = { 0, RO, RW, HOST_RX };
	u64 rights = choices[prandom_u32_state(seed) % ARRAY_SIZE(choices)];
	u32 first = random_page(seed), end = random_page(seed);
	u64 address = (first + random_page(seed)) * SZ_4K;
	u64 va = WINDOW + first * SZ_4K, size = (end - first) * SZ_4K;

	f->limit = 3 + prandom_u32_state(seed) % 10;
	if (first >= end || (rights ? map(f, va, address, size, rights) : unmap(f, va, size)))
		return;

	for (u32 page = first; page < end; page++, address += SZ_4K)
		expected[page] = rights ? PAGE_OF(address, rights) : 0;
}

/* Some changes run out of tables, and must then have no effect. */
static void random_changes_match_a_flat_array(struct kunit *test)
{
	u64 *expected = kunit_kcalloc(test, WINDOW_PAGES, sizeof(*expected), GFP_KERNEL);
	struct fixture *f = test->priv;
	struct rnd_state seed;

	KUNIT_ASSERT_NOT_NULL(test, expected);
	prandom_seed_state(&seed, 1);

	for (int step = 0; step < 500; step++) {
		u32 page = 0;

		change_at_random(f, &seed, expected);
		while (page < WINDOW_PAGES && walk(f, WINDOW + page * SZ_4K) == expected[page])
			page++;

		KUNIT_ASSERT_EQ_MSG(test, page, WINDOW_PAGES, "it differs after step %d", step);
	}
	KUNIT_EXPECT_EQ(test, unmap(f, WINDOW, WINDOW_PAGES * SZ_4K), 0);
	KUNIT_EXPECT_EQ(test, tables_taken(f), 1);
}

static void a_held_table_outlives_its_pages(struct kunit *test)
{
	struct fixture *f = test->priv;
	u64 table;

	KUNIT_ASSERT_EQ(test, heddle_pt_hold(&f->pt, SZ_2M, &table), 0);
	write_entry(&f->pt, table + 8, PAGE_OF(SZ_1M, RO));
	KUNIT_EXPECT_EQ(test, unmap(f, SZ_2M, SZ_4K), 0);
	KUNIT_EXPECT_EQ(test, walk(f, SZ_2M + SZ_4K), PAGE_OF(SZ_1M, RO));

	heddle_pt_release(&f->pt, SZ_2M);
	heddle_pt_flush(&f->pt);
	KUNIT_EXPECT_EQ(test, tables_taken(f), 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(one_page_takes_four_tables),
	KUNIT_CASE(aligned_memory_gets_large_pages),
	KUNIT_CASE(unaligned_memory_gets_small_pages),
	KUNIT_CASE(a_range_may_span_root_entries),
	KUNIT_CASE(a_hole_splits_a_large_page),
	KUNIT_CASE(a_large_page_replaces_a_table),
	KUNIT_CASE(only_a_changed_page_needs_a_flush),
	KUNIT_CASE(tables_outlive_their_pages_until_the_flush),
	KUNIT_CASE(a_failed_map_leaves_no_table),
	KUNIT_CASE(a_held_table_outlives_its_pages),
	KUNIT_CASE(random_changes_match_a_flat_array),
	{}
};

static struct kunit_suite suite = {
	.name = "heddle_pt",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};

kunit_test_suite(suite);
