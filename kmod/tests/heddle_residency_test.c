// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The rules of eviction, and the lists that the mover is given. */
#include <kunit/test.h>
#include <linux/sizes.h>

#include "kmod/core/heddle_residency.h"
#include "kmod/heddle_mover.h"
#include "kmod/heddle_spans.h"
#include "uapi/heddle_regs.h"

#define NOW		(100 * HEDDLE_RESIDENCY_PERIOD_NS)
#define LONG_AGO	(NOW - HEDDLE_RESIDENCY_PERIOD_NS)

/* The claimant has 10 and wants 10 more. */
static const struct verdict {
	const char *name;
	struct heddle_occupant occupant;
	bool spare_own;
	bool is_table;
	bool evicts;
} verdicts[] = {
	{ "another's, idle", { .held = 1, .used_ns = LONG_AGO }, .evicts = true },
	{ "another's, just used", { .held = 20, .used_ns = LONG_AGO + 1 } },
	{ "another's, in use", { .held = 20, .in_use = true } },
	{ "a hoarder's, in use", { .held = 21, .in_use = true }, .evicts = true },
	{ "its own, just used", { .held = 10, .used_ns = NOW, .is_own = true }, .evicts = true },
	{ "its own, in use", { .held = 99, .is_own = true, .in_use = true } },
	{ "its own, with no job waiting", { .held = 10, .is_own = true }, .spare_own = true },
	{ "any, for a table", { .held = 1, .in_use = true }, .is_table = true, .evicts = true },
};

KUNIT_ARRAY_PARAM_DESC(verdict, verdicts, name);

static void who_gives_way(struct kunit *test)
{
	const struct verdict *verdict = test->param_value;
	const struct heddle_claim claim = { 10, 10, NOW, verdict->spare_own, verdict->is_table };

	KUNIT_EXPECT_EQ(test, heddle_may_evict(&claim, &verdict->occupant), verdict->evicts);
}

/* Both stay busy, and each takes a buffer of the other's whenever it may. */
static void two_busy_clients_settle_at_equal_shares(struct kunit *test)
{
	u64 held[2] = { 100, 0 };
	unsigned int moves = 0;

	for (int turn = 0; turn < 1000; turn++) {
		struct heddle_claim claim = { .size = 1, .held = held[turn % 2], .now_ns = NOW };
		struct heddle_occupant occupant = { .held = held[!(turn % 2)], .in_use = true };

		if (heddle_may_evict(&claim, &occupant)) {
			held[turn % 2]++;
			held[!(turn % 2)]--;
			moves++;
		}
	}
	KUNIT_EXPECT_EQ(test, held[1], 50);
	KUNIT_EXPECT_EQ(test, moves, 50);
}

static void only_bounces_in_a_row_are_thrashing(struct kunit *test)
{
	struct heddle_bounces bounces = { .arrived_ns = NOW };

	heddle_bounces_note(&bounces, NOW + HEDDLE_BOUNCE_NS - 1);
	heddle_bounces_note(&bounces, NOW + HEDDLE_BOUNCE_NS);
	heddle_bounces_note(&bounces, NOW);
	KUNIT_EXPECT_FALSE(test, heddle_is_thrashing(&bounces));
	heddle_bounces_note(&bounces, NOW);
	KUNIT_EXPECT_TRUE(test, heddle_is_thrashing(&bounces));
}

static struct heddle_move *alloc_list(struct kunit *test)
{
	struct heddle_move *list = kunit_kcalloc(test, HEDDLE_MOVE_MAX_COUNT, sizeof(*list),
						 GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, list);
	return list;
}

static void a_move_is_cut_wherever_either_side_is(struct kunit *test)
{
	struct heddle_span in_vram[] = { { 0, SZ_1M, SZ_8K }, { SZ_8K, SZ_4M, SZ_8K } };
	struct heddle_span on_bus[] = { { 0, SZ_1G, SZ_4K }, { SZ_4K, SZ_2G, 3 * SZ_4K } };
	const struct heddle_spans vram = { in_vram, 2, false }, host = { on_bus, 2, true };
	const struct heddle_move expected[] = {
		{ SZ_1M, SZ_1G, SZ_4K, HEDDLE_MOVE_TO_HOST },
		{ SZ_1M + SZ_4K, SZ_2G, SZ_4K, HEDDLE_MOVE_TO_HOST },
		{ SZ_4M, SZ_2G + SZ_4K, SZ_8K, HEDDLE_MOVE_TO_HOST },
	};
	struct heddle_move *list = alloc_list(test);
	u64 done = 0;

	KUNIT_EXPECT_EQ(test, heddle_mover_describe(list, &host, &vram, &done), 3);
	KUNIT_EXPECT_MEMEQ(test, list, expected, sizeof(expected));
	KUNIT_EXPECT_EQ(test, done, SZ_16K);
}

static void a_list_keeps_within_the_movers_limits(struct kunit *test)
{
	struct heddle_span whole = { 0, 0, SZ_8G };
	const struct heddle_spans vram = { &whole, 1, false };
	struct heddle_move *list = alloc_list(test);
	struct heddle_spans host;
	u64 done = 0;

	KUNIT_ASSERT_EQ(test, heddle_spans_init(&host, HEDDLE_MOVE_MAX_COUNT + 1, true), 0);
	for (u64 i = 0; i < HEDDLE_MOVE_MAX_COUNT; i++)
		heddle_spans_append(&host, i * SZ_8K, SZ_4K);
	heddle_spans_append(&host, SZ_1G, SZ_4G);

	KUNIT_EXPECT_EQ(test, heddle_mover_describe(list, &vram, &host, &done),
			HEDDLE_MOVE_MAX_COUNT);
	KUNIT_EXPECT_EQ(test, heddle_mover_describe(list, &vram, &host, &done), 1);
	KUNIT_EXPECT_EQ(test, list->size, HEDDLE_MOVE_MAX_SIZE);
	KUNIT_EXPECT_EQ(test, list->bus_address, SZ_1G);
	KUNIT_EXPECT_EQ(test, list->flags, 0);
	heddle_spans_fini(&host);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(who_gives_way, verdict_gen_params),
	KUNIT_CASE(two_busy_clients_settle_at_equal_shares),
	KUNIT_CASE(only_bounces_in_a_row_are_thrashing),
	KUNIT_CASE(a_move_is_cut_wherever_either_side_is),
	KUNIT_CASE(a_list_keeps_within_the_movers_limits),
	{}
};

static struct kunit_suite suite = {
	.name = "heddle_residency",
	.test_cases = cases,
};

kunit_test_suite(suite);
