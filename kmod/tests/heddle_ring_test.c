// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The driver's end of a ring. The tests play the firmware. */
#include <kunit/test.h>

#include "kmod/core/heddle_ring.h"

static int set_up(struct kunit *test)
{
	struct heddle_ring_state *ring = kunit_kzalloc(test, sizeof(*ring), GFP_KERNEL);
	struct heddle_ring *shared = kunit_kmalloc(test, sizeof(*shared), GFP_KERNEL);

	if (!ring || !shared)
		return -ENOMEM;

	memset(shared, 0xa5, sizeof(*shared));
	heddle_ring_init(ring, shared);
	test->priv = ring;
	return 0;
}

static void start_at(struct heddle_ring_state *ring, u64 job)
{
	ring->submitted = job;
	ring->reaped = job;
	ring->shared->submitted = job;
	ring->shared->completed = job;
}

/* Finishes the oldest job, and returns its address. */
static u64 finish_job(struct heddle_ring_state *ring, u32 status)
{
	struct heddle_ring_slot *slot = &ring->shared->slots[ring->shared->completed++ % 64];

	slot->status = status;
	return slot->commands;
}

static void a_new_ring_is_empty(struct kunit *test)
{
	struct heddle_ring_state *ring = test->priv;
	int error;

	KUNIT_EXPECT_NULL(test, memchr_inv(ring->shared, 0, sizeof(*ring->shared)));
	KUNIT_EXPECT_EQ(test, heddle_ring_reap(ring, &error), -EAGAIN);
}

static void a_push_fills_the_whole_slot(struct kunit *test)
{
	const struct heddle_ring_slot expected = { .commands = 0x1000, .size = 16, .depends = 5 };
	struct heddle_ring_state *ring = test->priv;

	memset(ring->shared->slots, 0xff, sizeof(ring->shared->slots));
	KUNIT_EXPECT_EQ(test, heddle_ring_push(ring, 0x1000, 16, 5), 0);
	KUNIT_EXPECT_MEMEQ(test, &ring->shared->slots[0], &expected, sizeof(expected));
	KUNIT_EXPECT_EQ(test, ring->shared->submitted, 1);
}

static void a_slot_is_free_only_once_reaped(struct kunit *test)
{
	struct heddle_ring_state *ring = test->priv;
	int error;

	for (int i = 0; i < 64; i++)
		KUNIT_ASSERT_EQ(test, heddle_ring_push(ring, 8 * i, 16, 0), 0);

	finish_job(ring, HEDDLE_STATUS_OK);
	KUNIT_EXPECT_EQ(test, heddle_ring_push(ring, 0, 16, 0), -ENOSPC);
	KUNIT_EXPECT_EQ(test, heddle_ring_reap(ring, &error), 0);
	KUNIT_EXPECT_EQ(test, heddle_ring_push(ring, 0, 16, 0), 0);
}

/* Batches of 37, which never line up with the ring's end; every fifth job fails. */
static void run_laps(struct kunit *test, u64 first)
{
	struct heddle_ring_state *ring = test->priv;
	int error;

	start_at(ring, first);
	for (int batch = 0; batch < 10 * 37; batch += 37) {
		for (int i = batch; i < batch + 37; i++)
			KUNIT_ASSERT_EQ(test, heddle_ring_push(ring, 8 * i, 16, 0), 0);

		KUNIT_ASSERT_EQ(test, ring->shared->submitted, first + batch + 37);
		for (int i = batch; i < batch + 37; i++) {
			u32 status = i % 5 ? HEDDLE_STATUS_OK : HEDDLE_STATUS_READ_FAULT;

			KUNIT_ASSERT_EQ(test, finish_job(ring, status), 8 * i);
		}
		for (int i = batch; i < batch + 37; i++) {
			KUNIT_ASSERT_EQ(test, heddle_ring_reap(ring, &error), 0);
			KUNIT_ASSERT_EQ(test, error, i % 5 ? 0 : -EFAULT);
		}
		KUNIT_ASSERT_EQ(test, heddle_ring_reap(ring, &error), -EAGAIN);
	}
}

static void slots_wrap_around(struct kunit *test)
{
	run_laps(test, 0);
}

static void counters_pass_32_bits(struct kunit *test)
{
	run_laps(test, U32_MAX - 50);
}

static void counters_wrap_around(struct kunit *test)
{
	run_laps(test, U64_MAX - 50);
}

static void depends_counts_back_from_the_next_job(struct kunit *test)
{
	struct heddle_ring_state *ring = test->priv;

	start_at(ring, U64_MAX - 1);
	for (int i = 0; i < 63; i++)
		heddle_ring_push(ring, 0, 16, 0);

	KUNIT_EXPECT_EQ(test, heddle_ring_depends_bit(ring, 60), 1);
	KUNIT_EXPECT_EQ(test, heddle_ring_depends_bit(ring, U64_MAX - 1), BIT_ULL(62));
	KUNIT_EXPECT_EQ_MSG(test, heddle_ring_depends_bit(ring, U64_MAX - 2), 0, "a reaped job");
	KUNIT_EXPECT_EQ_MSG(test, heddle_ring_depends_bit(ring, 61), 0, "the job itself");
}

static void an_impossible_counter_is_refused(struct kunit *test)
{
	struct heddle_ring_state *ring = test->priv;
	int error;

	start_at(ring, 10);
	heddle_ring_push(ring, 0, 16, 0);

	ring->shared->completed = 12;
	KUNIT_EXPECT_EQ(test, heddle_ring_reap(ring, &error), -EPROTO);
	ring->shared->completed = 9;
	KUNIT_EXPECT_EQ(test, heddle_ring_reap(ring, &error), -EPROTO);
	KUNIT_EXPECT_EQ(test, heddle_ring_pending(ring), 1);
}

static void the_card_cannot_move_the_tail(struct kunit *test)
{
	struct heddle_ring_state *ring = test->priv;

	ring->shared->submitted = 40;
	heddle_ring_push(ring, 0x2000, 16, 0);
	KUNIT_EXPECT_EQ(test, ring->shared->slots[0].commands, 0x2000);
	KUNIT_EXPECT_EQ(test, ring->shared->submitted, 1);
}

static void only_success_is_no_error(struct kunit *test)
{
	static const int errors[] = {
		-EIO, 0, -EINVAL, -EFAULT, -EFAULT, -EFAULT, -EFAULT, -EIO, -EIO, -EIO, -EIO,
		-ETIMEDOUT, -ECANCELED, -EIO,
	};

	for (u32 status = 0; status < ARRAY_SIZE(errors); status++)
		KUNIT_EXPECT_EQ_MSG(test, heddle_status_to_errno(status), errors[status],
				    "status %u", status);

	KUNIT_EXPECT_EQ(test, heddle_status_to_errno(U32_MAX), -EIO);
}

static void each_fault_is_taken_once(struct kunit *test)
{
	const struct heddle_ring_fault written = { 1, 0x1234, HEDDLE_STATUS_WRITE_FAULT };
	struct heddle_ring_state *ring = test->priv;
	struct heddle_ring_fault fault;

	KUNIT_EXPECT_FALSE(test, heddle_ring_take_fault(ring, &fault));
	ring->shared->fault = written;
	KUNIT_ASSERT_TRUE(test, heddle_ring_take_fault(ring, &fault));
	KUNIT_EXPECT_MEMEQ(test, &fault, &written, sizeof(fault));
	KUNIT_EXPECT_FALSE(test, heddle_ring_take_fault(ring, &fault));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_new_ring_is_empty),
	KUNIT_CASE(a_push_fills_the_whole_slot),
	KUNIT_CASE(a_slot_is_free_only_once_reaped),
	KUNIT_CASE(slots_wrap_around),
	KUNIT_CASE(counters_pass_32_bits),
	KUNIT_CASE(counters_wrap_around),
	KUNIT_CASE(depends_counts_back_from_the_next_job),
	KUNIT_CASE(an_impossible_counter_is_refused),
	KUNIT_CASE(the_card_cannot_move_the_tail),
	KUNIT_CASE(only_success_is_no_error),
	KUNIT_CASE(each_fault_is_taken_once),
	{}
};

static struct kunit_suite suite = {
	.name = "heddle_ring",
	.init = set_up,
	.test_cases = cases,
};

kunit_test_suite(suite);
