// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Parsing of firmware files. */
#include <kunit/test.h>
#include <linux/unaligned.h>

#include "kmod/core/heddle_fw_image.h"

static const u8 good_file[48] = {
	'H', 'D', 'F', 'W',
	1, 0, 7, 0,	/* version 1.7 */
	32, 0, 0, 0,	/* the payload's offset */
	16, 0, 0, 0,	/* its size */
	12, 0, 0, 0,	/* the entry point */
};

static void a_good_file_is_taken(struct kunit *test)
{
	struct heddle_fw_image image;

	KUNIT_ASSERT_EQ(test, heddle_fw_image_parse(&image, good_file, sizeof(good_file)), 0);
	KUNIT_EXPECT_PTR_EQ(test, image.payload, &good_file[32]);
	KUNIT_EXPECT_EQ(test, image.payload_size, 16);
	KUNIT_EXPECT_EQ(test, image.entry, 12);
	KUNIT_EXPECT_EQ(test, image.version, 0x10007);
}

static void every_truncation_is_refused(struct kunit *test)
{
	struct heddle_fw_image image;

	for (size_t size = 0; size < sizeof(good_file); size++)
		KUNIT_EXPECT_EQ_MSG(test, heddle_fw_image_parse(&image, good_file, size), -EINVAL,
				    "%zu bytes", size);
}

/* A word to overwrite in the good file, and what the error must then say. */
static const struct damage {
	unsigned int offset;
	u32 value;
	const char *complaint;
} damages[] = {
	{ 0, 0x464c457f, "bad magic number 0x464c457f" },
	{ 4, 0x00090000, "version 0.9" },
	{ 4, 0x00000002, "version 2.0" },
	{ 8, 16, "payload offset 16" },
	{ 8, 56, "payload offset 56" },
	{ 8, 0xfffffff8, "payload offset 4294967288" },
	{ 12, 0, "payload size 0 is not" },
	{ 12, 12, "payload size 12 is not" },
	{ 12, 24, "payload size 24 runs past" },
	{ 12, 0x40008, "payload size 262152 exceeds" },
	{ 16, 16, "entry point 0x10" },
	{ 16, 2, "entry point 0x2" },
	{ 20, 1, "padding 0x1" },
};

KUNIT_ARRAY_PARAM_DESC(damage, damages, complaint);

static void damage_is_named(struct kunit *test)
{
	const struct damage *damage = test->param_value;
	struct heddle_fw_image image;
	u8 file[sizeof(good_file)];

	memcpy(file, good_file, sizeof(file));
	put_unaligned_le32(damage->value, file + damage->offset);

	KUNIT_EXPECT_EQ(test, heddle_fw_image_parse(&image, file, sizeof(file)), -EINVAL);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(image.error, damage->complaint), "%s", image.error);
	KUNIT_EXPECT_NULL(test, image.payload);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_good_file_is_taken),
	KUNIT_CASE(every_truncation_is_refused),
	KUNIT_CASE_PARAM(damage_is_named, damage_gen_params),
	{}
};

static struct kunit_suite suite = {
	.name = "heddle_fw_image",
	.test_cases = cases,
};

kunit_test_suite(suite);
