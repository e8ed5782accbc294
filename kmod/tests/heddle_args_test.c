// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The checks on ioctl arguments, at the edges of what they take. */
#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "kmod/heddle_args.h"

static int check_create(u64 size, u32 flags)
{
	return heddle_check_bo_create(&(struct drm_heddle_bo_create){ size, flags });
}

static void buffers_are_whole_pages(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check_create(SZ_4K, 0), 0);
	KUNIT_EXPECT_EQ(test, check_create(SZ_4G, DRM_HEDDLE_BO_HOST), 0);
	KUNIT_EXPECT_EQ(test, check_create(0, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_create(SZ_4K + SZ_2K, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_create(U64_MAX, 0), -EINVAL);
}

static int check_userptr(u64 address, u64 size, u32 flags)
{
	return heddle_check_bo_userptr(&(struct drm_heddle_bo_userptr){ address, size, flags });
}

static void user_ranges_do_not_wrap(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check_userptr(SZ_4K, SZ_4K, DRM_HEDDLE_USERPTR_READ_ONLY), 0);
	KUNIT_EXPECT_EQ(test, check_userptr(SZ_2K, SZ_4K, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_userptr(SZ_4K, SZ_2K, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_userptr(SZ_4K, 0, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_userptr(SZ_8K, -(u64)SZ_4K, 0), -EINVAL);
}

static void each_unknown_flag_is_refused(struct kunit *test)
{
	for (int bit = 0; bit < 32; bit++) {
		const struct drm_heddle_bind_op op = {
			.flags = BIT(bit),
			.address = SZ_4K,
			.size = SZ_4K,
		};

		KUNIT_EXPECT_EQ(test, check_create(SZ_4K, BIT(bit)), bit < 2 ? 0 : -EINVAL);
		KUNIT_EXPECT_EQ(test, check_userptr(0, SZ_4K, BIT(bit)), bit < 1 ? 0 : -EINVAL);
		KUNIT_EXPECT_EQ(test, heddle_check_bind_op(&op), bit < 2 ? 0 : -EINVAL);
	}
}

static const struct bind_range {
	const char *name;
	u64 address;
	u64 size;
	int result;
} ranges[] = {
	{ "all of the lower half", 0x1000, 0x7ffffffff000, 0 },
	{ "all of the upper half", 0xffff800000000000, 0x7fff00000000, 0 },
	{ "the null page", 0, 0x1000, -EINVAL },
	{ "empty", 0x1000, 0, -EINVAL },
	{ "unaligned address", 0x1800, 0x1000, -EINVAL },
	{ "unaligned size", 0x1000, 0x1800, -EINVAL },
	{ "into the hole", 0x7ffffffff000, 0x2000, -EINVAL },
	{ "out of the hole", 0xffff7ffffffff000, 0x2000, -EINVAL },
	{ "across the hole", 0x1000, 0xffff800000000000, -EINVAL },
	{ "past the top", 0xfffffffefffff000, 0x2000, -EINVAL },
	{ "the local window", 0xffffffff80000000, 0x1000, -EINVAL },
	{ "wrapping around", 0xffff800000000000, 0x800000002000, -EINVAL },
};

KUNIT_ARRAY_PARAM_DESC(range, ranges, name);

static void bind_range(struct kunit *test)
{
	const struct bind_range *range = test->param_value;
	struct drm_heddle_bind_op op = { .address = range->address, .size = range->size };

	KUNIT_EXPECT_EQ(test, heddle_check_bind_op(&op), range->result);
	op.op = DRM_HEDDLE_BIND_UNMAP;
	KUNIT_EXPECT_EQ(test, heddle_check_bind_op(&op), range->result);
}

static int check_target(u64 offset, u64 size, u32 flags)
{
	const struct drm_heddle_bind_op op = { .offset = offset, .size = size, .flags = flags };

	return heddle_check_map_target(&op, SZ_16K, true);
}

static void mappings_stay_within_their_buffer(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check_target(SZ_8K, SZ_8K, DRM_HEDDLE_BIND_EXEC), 0);
	KUNIT_EXPECT_EQ(test, check_target(SZ_8K, SZ_8K + SZ_4K, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_target(-(u64)SZ_4K, SZ_8K, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_target(SZ_8K, -(u64)SZ_4K, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_target(0, SZ_4K, DRM_HEDDLE_BIND_WRITE), -EACCES);
}

static int check_submit(u64 commands, u32 size)
{
	const struct drm_heddle_submit args = { .commands = commands, .size = size };

	return heddle_check_submit(&args);
}

static void jobs_are_aligned_and_bounded(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check_submit(8, 8), 0);
	KUNIT_EXPECT_EQ(test, check_submit(8, SZ_1M), 0);
	KUNIT_EXPECT_EQ(test, check_submit(8, SZ_1M + 8), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_submit(8, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_submit(8, 12), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_submit(4, 8), -EINVAL);
}

/* Copies an array of at most 3 words out of a page of user memory that starts 1, 0, 2, 0, 3, 4. */
static u32 *copy_words(struct kunit *test, u32 count, u32 stride)
{
	static const u32 words[] = { 1, 0, 2, 0, 3, 4 };
	unsigned long page = kunit_vm_mmap(test, NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE,
					   MAP_ANONYMOUS | MAP_PRIVATE, 0);

	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)page, words, sizeof(words)), 0);
	return heddle_copy_array(&(struct drm_heddle_array){ page, count, stride }, sizeof(u32), 3);
}

static void longer_elements_are_packed(struct kunit *test)
{
	u32 *words = copy_words(test, 2, 8);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, words);
	KUNIT_EXPECT_EQ(test, words[0], 1);
	KUNIT_EXPECT_EQ(test, words[1], 2);
	kvfree(words);
}

static void unknown_fields_must_be_zero(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, PTR_ERR(copy_words(test, 3, 8)), -E2BIG);
}

static void arrays_are_bounded(struct kunit *test)
{
	KUNIT_EXPECT_NULL(test, copy_words(test, 0, 0));
	KUNIT_EXPECT_EQ(test, PTR_ERR(copy_words(test, 4, 4)), -E2BIG);
	KUNIT_EXPECT_EQ(test, PTR_ERR(copy_words(test, 1, 4097)), -E2BIG);
	KUNIT_EXPECT_EQ(test, PTR_ERR(copy_words(test, 1, 3)), -EINVAL);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(buffers_are_whole_pages),
	KUNIT_CASE(user_ranges_do_not_wrap),
	KUNIT_CASE(each_unknown_flag_is_refused),
	KUNIT_CASE_PARAM(bind_range, range_gen_params),
	KUNIT_CASE(mappings_stay_within_their_buffer),
	KUNIT_CASE(jobs_are_aligned_and_bounded),
	KUNIT_CASE(longer_elements_are_packed),
	KUNIT_CASE(unknown_fields_must_be_zero),
	KUNIT_CASE(arrays_are_bounded),
	{}
};

static struct kunit_suite suite = {
	.name = "heddle_args",
	.test_cases = cases,
};

kunit_test_suite(suite);
