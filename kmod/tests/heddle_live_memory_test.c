// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers and address spaces, on a real card. */
#include <linux/mman.h>

#include "heddle_live.h"

static int fill(struct kunit *test, u64 address, u32 size, u32 value)
{
	return live_result(test, live_fill(test, live(test)->queue, 0, address, size, value));
}

static u64 vram_free(struct kunit *test)
{
	struct drm_heddle_get_info info = {};

	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_GET_INFO, &info), 0);
	return info.vram_free;
}

static void close_handle(struct kunit *test, u32 handle)
{
	struct drm_gem_close args = { .handle = handle };

	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_GEM_CLOSE, &args), 0);
}

static int map(struct kunit *test, u32 handle, u64 size)
{
	return live_bind(test, (struct drm_heddle_bind_op){
		.flags = DRM_HEDDLE_BIND_WRITE,
		.handle = handle,
		.address = LIVE_FREE_ADDRESS,
		.size = size,
	});
}

static int unmap(struct kunit *test, u64 address, u64 size)
{
	return live_bind(test, (struct drm_heddle_bind_op){
		.op = DRM_HEDDLE_BIND_UNMAP,
		.address = address,
		.size = size,
	});
}

static void the_cpu_sees_what_the_card_wrote(struct kunit *test)
{
	struct live_buffer vram = live_buffer(test, SZ_4M, 0);
	struct live_buffer host = live_buffer(test, SZ_64K, DRM_HEDDLE_BO_HOST);

	KUNIT_EXPECT_EQ(test, fill(test, vram.address + SZ_2M, SZ_2M, 1), 0);
	KUNIT_EXPECT_EQ(test, fill(test, host.address, SZ_64K, 2), 0);
	KUNIT_EXPECT_EQ(test, live_word(test, vram.words + SZ_2M / 4 - 1), 0);
	KUNIT_EXPECT_EQ(test, live_word(test, vram.words + SZ_2M / 4), 1);
	KUNIT_EXPECT_EQ(test, live_word(test, host.words + SZ_64K / 4 - 1), 2);
}

static void a_hole_in_a_large_page_faults(struct kunit *test)
{
	u64 address = live_buffer(test, SZ_2M, 0).address;

	KUNIT_ASSERT_EQ(test, unmap(test, address + SZ_4K, SZ_4K), 0);
	KUNIT_EXPECT_EQ(test, fill(test, address, SZ_4K, 1), 0);
	KUNIT_EXPECT_EQ(test, fill(test, address + SZ_4K, SZ_4K, 1), -EFAULT);
	KUNIT_EXPECT_EQ(test, fill(test, address + SZ_8K, SZ_4K, 1), 0);
}

static void a_binding_keeps_its_buffer(struct kunit *test)
{
	u64 before = vram_free(test);
	u32 handle = live_create(test, SZ_1M, 0);

	KUNIT_ASSERT_EQ(test, map(test, handle, SZ_1M), 0);
	close_handle(test, handle);
	KUNIT_EXPECT_LE(test, vram_free(test), before - SZ_1M);
	KUNIT_EXPECT_EQ(test, map(test, handle, SZ_1M), -ENOENT);

	KUNIT_ASSERT_EQ(test, unmap(test, LIVE_FREE_ADDRESS, SZ_1M), 0);
	KUNIT_EXPECT_EQ(test, vram_free(test), before);
}

static void too_large_a_buffer_is_refused(struct kunit *test)
{
	struct drm_heddle_bo_create vram = { .size = SZ_1T };
	struct drm_heddle_bo_create host = { .size = SZ_1T, .flags = DRM_HEDDLE_BO_HOST };

	KUNIT_EXPECT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_BO_CREATE, &vram), -ENOMEM);
	KUNIT_EXPECT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_BO_CREATE, &host), -ENOMEM);
}

static void user_pages_are_pinned_and_charged(struct kunit *test)
{
	struct drm_heddle_bo_userptr args = { .size = SZ_16K };

	args.address = kunit_vm_mmap(test, NULL, 0, args.size, PROT_READ | PROT_WRITE,
				     MAP_ANONYMOUS | MAP_PRIVATE, 0);
	KUNIT_ASSERT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_BO_USERPTR, &args), 0);
	KUNIT_EXPECT_EQ(test, atomic64_read(&current->mm->pinned_vm), 4);

	KUNIT_ASSERT_EQ(test, map(test, args.handle, args.size), 0);
	KUNIT_EXPECT_EQ(test, fill(test, LIVE_FREE_ADDRESS, args.size, 3), 0);
	KUNIT_EXPECT_EQ(test, live_word(test, u64_to_user_ptr(args.address + args.size - 4)), 3);

	KUNIT_ASSERT_EQ(test, unmap(test, LIVE_FREE_ADDRESS, args.size), 0);
	close_handle(test, args.handle);
	KUNIT_EXPECT_EQ(test, atomic64_read(&current->mm->pinned_vm), 0);

	args.address = SZ_4K;
	KUNIT_EXPECT_EQ(test, live_ioctl(test, DRM_IOCTL_HEDDLE_BO_USERPTR, &args), -EFAULT);
	KUNIT_EXPECT_EQ(test, atomic64_read(&current->mm->pinned_vm), 0);
}

static void a_private_buffer_is_not_exported(struct kunit *test)
{
	struct drm_prime_handle args = { live_create(test, SZ_4K, DRM_HEDDLE_BO_PRIVATE) };

	KUNIT_EXPECT_EQ(test, live_ioctl(test, DRM_IOCTL_PRIME_HANDLE_TO_FD, &args), -EOPNOTSUPP);
}

static struct kunit_case memory_cases[] = {
	KUNIT_CASE(the_cpu_sees_what_the_card_wrote),
	KUNIT_CASE(a_hole_in_a_large_page_faults),
	KUNIT_CASE(a_binding_keeps_its_buffer),
	KUNIT_CASE(too_large_a_buffer_is_refused),
	KUNIT_CASE(user_pages_are_pinned_and_charged),
	KUNIT_CASE(a_private_buffer_is_not_exported),
	{}
};

static struct kunit_suite memory_suite = {
	.name = "heddle_live_memory",
	.init = live_init,
	.exit = live_exit,
	.test_cases = memory_cases,
};

kunit_test_suite(memory_suite);
