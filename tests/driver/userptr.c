// SPDX-License-Identifier: MIT
/* Buffers made of the process's own pages. */
#include "tests/driver/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static uint32_t *map_memory(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(start, MAP_FAILED);
    return start;
}

static int try_pin(const void *start, size_t size, uint32_t flags, uint32_t *handle)
{
    struct drm_heddle_bo_userptr args = {.address = (uintptr_t)start, .size = size, .flags = flags};
    int error = try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_USERPTR, &args);
    *handle = args.handle;
    return error;
}

static uint32_t pin(const void *start, size_t size, uint32_t flags)
{
    uint32_t handle;
    ck_assert_int_eq(try_pin(start, size, flags, &handle), 0);
    return handle;
}

static size_t pinned_bytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    size_t bytes = SIZE_MAX;
    char line[256];

    ck_assert_ptr_nonnull(status);
    while (fgets(line, sizeof(line), status)) {
        if (strncmp(line, "VmPin:", 6) == 0)
            bytes = strtoul(line + 6, NULL, 10) * 1024;
    }
    fclose(status);
    return bytes;
}

START_TEST(the_card_reads_and_writes_the_pages)
{
    const size_t half = 3 * MIB + PAGE;
    uint32_t *words = map_memory(2 * half);

    madvise(words, 2 * half, _i ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    write_sequence(words, half, 5);
    uint64_t address = bind_anywhere(client, pin(words, 2 * half, 0), 2 * half, READ_WRITE);
    ck_assert_int_eq(run(copy_job(client, address + half, address, half)), 0);
    ck_assert(holds_sequence(&words[half / sizeof(*words)], half, 5));
}
END_TEST

START_TEST(pages_can_be_bound_at_their_own_address)
{
    uint32_t *words = map_memory(PAGE);
    struct drm_heddle_bind_op op = {.flags = READ_WRITE,
                                    .handle = pin(words, PAGE, 0),
                                    .address = (uintptr_t)words,
                                    .size = PAGE};

    ck_assert_int_eq(try_bind(client, op), 0);
    ck_assert_int_eq(run(fill_job(client, (uintptr_t)words, PAGE, 11)), 0);
    ck_assert(holds_only(words, PAGE, 11));
}
END_TEST

START_TEST(read_only_pages_stay_read_only)
{
    struct buffer copy = buffer_create(client, PAGE, IN_VRAM);
    uint32_t *words = map_memory(PAGE);
    struct drm_heddle_bind_op op = {.flags = READ_WRITE, .address = FREE_ADDRESS, .size = PAGE};

    write_sequence(words, PAGE, 2);
    mprotect(words, PAGE, PROT_READ);
    ck_assert_int_eq(try_pin(words, PAGE, 0, &op.handle), EFAULT);
    op.handle = pin(words, PAGE, DRM_HEDDLE_USERPTR_READ_ONLY);
    ck_assert_int_eq(try_bind(client, op), EACCES);

    uint64_t address = bind_anywhere(client, op.handle, PAGE, READ_ONLY);
    ck_assert_int_eq(run(fill_job(client, address, PAGE, 0)), EFAULT);
    ck_assert_int_eq(run(copy_job(client, copy.address, address, PAGE)), 0);
    ck_assert(holds_sequence(copy.words, PAGE, 2));
}
END_TEST

START_TEST(pages_outlive_their_cpu_mapping)
{
    struct buffer copy = buffer_create(client, PAGE, IN_VRAM);
    uint32_t *words = map_memory(PAGE);

    write_sequence(words, PAGE, 4);
    uint64_t address = bind_anywhere(client, pin(words, PAGE, 0), PAGE, READ_ONLY);
    munmap(words, PAGE);
    write_sequence(map_memory(PAGE), PAGE, 0);
    ck_assert_int_eq(run(copy_job(client, copy.address, address, PAGE)), 0);
    ck_assert(holds_sequence(copy.words, PAGE, 4));
}
END_TEST

START_TEST(a_fork_does_not_take_the_pages_away)
{
    uint32_t *words = map_memory(PAGE);
    uint64_t address = bind_anywhere(client, pin(words, PAGE, 0), PAGE, READ_WRITE);
    pid_t child = fork();

    if (child == 0)
        pause();
    words[0] = 1;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    ck_assert_int_eq(run(fill_job(client, address, PAGE, 6)), 0);
    ck_assert(holds_only(words, PAGE, 6));
}
END_TEST

START_TEST(a_range_with_a_hole_is_refused)
{
    char *bytes = (char *)map_memory(3 * PAGE);
    uint32_t handle;

    munmap(bytes + PAGE, PAGE);
    ck_assert_int_eq(try_pin(bytes, 3 * PAGE, 0, &handle), EFAULT);
    ck_assert_uint_eq(pinned_bytes(), 0);
}
END_TEST

START_TEST(a_mapped_buffer_cannot_be_pinned)
{
    uint32_t handle;
    ck_assert_int_eq(try_pin(client->arena.words, PAGE, 0, &handle), EFAULT);
}
END_TEST

START_TEST(pages_cannot_be_mapped_or_exported)
{
    struct drm_heddle_bo_mmap_offset args = {.handle = pin(map_memory(PAGE), PAGE, 0)};
    struct drm_prime_handle prime = {.handle = args.handle};

    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_MMAP_OFFSET, &args), EINVAL);
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime), EOPNOTSUPP);
}
END_TEST

START_TEST(pins_count_against_the_memlock_limit)
{
    uint32_t *words = map_memory(16 * PAGE);
    uint32_t refused;

    ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){16 * PAGE, 16 * PAGE}), 0);
    become_nobody();
    uint32_t first = pin(words, 10 * PAGE, 0);
    ck_assert_int_eq(try_pin(words, 7 * PAGE, 0, &refused), ENOMEM);
    pin(words, 6 * PAGE, 0);
    ck_assert_uint_eq(pinned_bytes(), 16 * PAGE);

    uint64_t address = bind_anywhere(client, first, 10 * PAGE, READ_ONLY);
    handle_close(client, first);
    ck_assert_uint_eq(pinned_bytes(), 16 * PAGE);
    unbind(client, address, 10 * PAGE);
    ck_assert_uint_eq(pinned_bytes(), 6 * PAGE);
    close_everything();
    ck_assert_uint_eq(pinned_bytes(), 0);
}
END_TEST

START_TEST(root_may_exceed_the_limit)
{
    ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}), 0);
    pin(map_memory(PAGE), PAGE, 0);
    ck_assert_uint_eq(pinned_bytes(), PAGE);
}
END_TEST

void add_userptr_tests(Suite *suite)
{
    TCase *group = add_group(suite, "userptr");

    tcase_add_loop_test(group, the_card_reads_and_writes_the_pages, 0, 2);
    tcase_add_test(group, pages_can_be_bound_at_their_own_address);
    tcase_add_test(group, read_only_pages_stay_read_only);
    tcase_add_test(group, pages_outlive_their_cpu_mapping);
    tcase_add_test(group, a_fork_does_not_take_the_pages_away);
    tcase_add_test(group, a_range_with_a_hole_is_refused);
    tcase_add_test(group, a_mapped_buffer_cannot_be_pinned);
    tcase_add_test(group, pages_cannot_be_mapped_or_exported);
    tcase_add_test(group, pins_count_against_the_memlock_limit);
    tcase_add_test(group, root_may_exceed_the_limit);
}
