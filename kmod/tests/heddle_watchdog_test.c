// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The watchdog's verdicts, on made-up sightings and with the module's own limit. */
#include <kunit/test.h>

#include "kmod/heddle_watchdog.h"

#define LOOK_MS		500
#define NEVER		UINT_MAX

/* Looks until the job is to end, for twice the time in which that is expected at most. */
static unsigned int looks_to_verdict(struct heddle_sighting seen, u64 beats, u64 jobs,
				     unsigned int expected)
{
	struct heddle_watch watch = {};

	for (unsigned int looks = 0; looks < 2 * expected; looks++) {
		if (heddle_watch_update(&watch, &seen))
			return looks;

		seen.heartbeat += beats;
		seen.job += jobs;
	}
	return NEVER;
}

static const struct heddle_sighting alone = {
	.elapsed_us = LOOK_MS * USEC_PER_MSEC,
};

static int need_limits(struct kunit *test)
{
	if (!heddle_progress_timeout_ms)
		kunit_skip(test, "the limit is turned off");

	return 0;
}

static void only_a_still_heartbeat_is_a_hang(struct kunit *test)
{
	unsigned int limit = heddle_progress_timeout_ms / LOOK_MS + 1;

	KUNIT_EXPECT_EQ(test, looks_to_verdict(alone, 0, 0, limit), limit);
	KUNIT_EXPECT_EQ(test, looks_to_verdict(alone, 0, 1, limit), NEVER);
	KUNIT_EXPECT_EQ(test, looks_to_verdict(alone, 1, 0, 100 * limit), NEVER);
}

static void a_jump_of_the_clock_is_no_hang(struct kunit *test)
{
	unsigned int limit = heddle_progress_timeout_ms / MSEC_PER_SEC + 1;
	struct heddle_sighting seen = alone;

	seen.elapsed_us = 86400ULL * USEC_PER_SEC;
	KUNIT_EXPECT_EQ(test, looks_to_verdict(seen, 0, 0, limit), limit);
}

static struct kunit_case watchdog_cases[] = {
	KUNIT_CASE(only_a_still_heartbeat_is_a_hang),
	KUNIT_CASE(a_jump_of_the_clock_is_no_hang),
	{}
};

static struct kunit_suite watchdog_suite = {
	.name = "heddle_watchdog",
	.init = need_limits,
	.test_cases = watchdog_cases,
};

kunit_test_suite(watchdog_suite);
