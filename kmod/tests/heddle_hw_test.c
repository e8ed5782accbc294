// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The register sequences, on a card that works and on one that does not. */
#include <kunit/test.h>
#include <linux/sizes.h>

#include "heddle_fake_card.h"

static const u8 payload[16] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 };

static int boot(struct fake_card *card, u64 reported_version)
{
	const struct heddle_fw_image image = {
		.payload = payload,
		.payload_size = sizeof(payload),
		.entry = 4,
		.version = 0x10002,
	};

	*fake_reg(card, HEDDLE_REG_FW_VERSION) = reported_version;
	return heddle_hw_boot(&card->hw, &image);
}

static void boot_replaces_running_firmware(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	KUNIT_EXPECT_EQ(test, boot(card, 0x10002), 0);
	KUNIT_EXPECT_EQ(test, card->sram[0], 0x0807060504030201);
	KUNIT_EXPECT_EQ(test, card->sram[1], 0x100f0e0d0c0b0a09);
	KUNIT_EXPECT_EQ(test, card->sram[2], 0);
	KUNIT_EXPECT_EQ(test, *fake_reg(card, HEDDLE_REG_CP_ENTRY), 4);
}

static void boot_withdraws_an_unanswered_request(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	*fake_reg(card, HEDDLE_REG_MBOX_REQUEST) = 8;
	*fake_reg(card, HEDDLE_REG_MBOX_REPLY) = 7;
	KUNIT_EXPECT_EQ(test, boot(card, 0x10002), 0);
	KUNIT_EXPECT_EQ(test, *fake_reg(card, HEDDLE_REG_MBOX_REQUEST), 7);
}

static void boot_checks_the_reported_version(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, boot(heddle_fake_card(test), 0x10001), -EPROTO);
}

static void boot_notices_a_crash(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	card->boot_state = HEDDLE_FW_CRASHED;
	KUNIT_EXPECT_EQ(test, boot(card, 0x10002), -EIO);
}

static void boot_times_out(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	card->boot_state = HEDDLE_FW_BOOTING;
	KUNIT_EXPECT_EQ(test, boot(card, 0x10002), -ETIMEDOUT);
}

static void mailbox_carries_every_argument(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	KUNIT_EXPECT_EQ(test, heddle_hw_queue_create(&card->hw, 5, 0x123456000, 0x7000, 2), 0);
	KUNIT_EXPECT_EQ(test, *fake_reg(card, HEDDLE_REG_MBOX_COMMAND), HEDDLE_MBOX_QUEUE_CREATE);
	KUNIT_EXPECT_EQ(test, *fake_reg(card, HEDDLE_REG_MBOX_ARG(0)), 5);
	KUNIT_EXPECT_EQ(test, *fake_reg(card, HEDDLE_REG_MBOX_ARG(1)), 0x123456000);
	KUNIT_EXPECT_EQ(test, *fake_reg(card, HEDDLE_REG_MBOX_ARG(2)), 0x7000);
	KUNIT_EXPECT_EQ(test, *fake_reg(card, HEDDLE_REG_MBOX_ARG(3)), 2);
}

static void mailbox_passes_on_a_refusal(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	*fake_reg(card, HEDDLE_REG_MBOX_RESULT) = HEDDLE_MBOX_BAD_QUEUE;
	KUNIT_EXPECT_EQ(test, heddle_hw_queue_destroy(&card->hw, 5), -EIO);
}

static void mailbox_ignores_an_old_reply(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	KUNIT_EXPECT_EQ(test, heddle_hw_job_abort(&card->hw, 1, 9), 0);
	card->deaf = true;
	KUNIT_EXPECT_EQ(test, heddle_hw_job_abort(&card->hw, 1, 9), -ETIMEDOUT);
}

static void mailbox_does_not_wait_for_dead_firmware(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	*fake_reg(card, HEDDLE_REG_FW_STATE) = HEDDLE_FW_CRASHED;
	KUNIT_EXPECT_EQ(test, heddle_hw_queue_destroy(&card->hw, 5), -EIO);
}

static void flush_ignores_an_earlier_drivers_tag(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	*fake_reg(card, HEDDLE_REG_MMU_FLUSHED) = 1;
	card->deaf = true;
	KUNIT_EXPECT_EQ(test, heddle_hw_flush(&card->hw), -ETIMEDOUT);
	card->deaf = false;
	KUNIT_EXPECT_EQ(test, heddle_hw_flush(&card->hw), 0);
}

static void scrub_goes_in_parts(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	KUNIT_EXPECT_EQ(test, heddle_hw_scrub(&card->hw, SZ_4K, SZ_128M + SZ_8K), 0);
	KUNIT_ASSERT_EQ(test, card->scrub_count, 3);
	KUNIT_EXPECT_EQ(test, card->scrubs[1].offset, SZ_64M + SZ_4K);
	KUNIT_EXPECT_EQ(test, card->scrubs[1].size, SZ_64M);
	KUNIT_EXPECT_EQ(test, card->scrubs[2].offset, SZ_128M + SZ_4K);
	KUNIT_EXPECT_EQ(test, card->scrubs[2].size, SZ_8K);
}

static void scrub_stops_at_a_refusal(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	card->scrub_result = HEDDLE_SCRUB_REFUSED;
	KUNIT_EXPECT_EQ(test, heddle_hw_scrub(&card->hw, 0, SZ_128M), -EIO);
	KUNIT_EXPECT_EQ(test, card->scrub_count, 1);
}

static void scrub_leaves_a_busy_scrubber_alone(struct kunit *test)
{
	struct fake_card *card = heddle_fake_card(test);

	*fake_reg(card, HEDDLE_REG_SCRUB_STATE) = HEDDLE_SCRUB_BUSY;
	KUNIT_EXPECT_EQ(test, heddle_hw_scrub(&card->hw, 0, SZ_4K), -ETIMEDOUT);
	KUNIT_EXPECT_EQ(test, card->scrub_count, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(boot_replaces_running_firmware),
	KUNIT_CASE(boot_withdraws_an_unanswered_request),
	KUNIT_CASE(boot_checks_the_reported_version),
	KUNIT_CASE(boot_notices_a_crash),
	KUNIT_CASE(boot_times_out),
	KUNIT_CASE(mailbox_carries_every_argument),
	KUNIT_CASE(mailbox_passes_on_a_refusal),
	KUNIT_CASE(mailbox_ignores_an_old_reply),
	KUNIT_CASE(mailbox_does_not_wait_for_dead_firmware),
	KUNIT_CASE(flush_ignores_an_earlier_drivers_tag),
	KUNIT_CASE(scrub_goes_in_parts),
	KUNIT_CASE(scrub_stops_at_a_refusal),
	KUNIT_CASE(scrub_leaves_a_busy_scrubber_alone),
	{}
};

static struct kunit_suite suite = {
	.name = "heddle_hw",
	.test_cases = cases,
};

kunit_test_suite(suite);
