// SPDX-License-Identifier: MIT
/* The queries, and buffers with their CPU mappings. */
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"
#include "uapi/heddle_preset.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const uint32_t places[] = {IN_VRAM, IN_HOST};

START_TEST(the_driver_and_card_describe_themselves)
{
    struct drm_heddle_get_info info = card_info(client->fd);
    drmVersionPtr version = drmGetVersion(client->fd);
    uint64_t has_timelines = 0;

    ck_assert_str_eq(version->name, "heddle");
    ck_assert_int_eq(version->version_major, 1);
    drmFreeVersion(version);
    drmGetCap(client->fd, DRM_CAP_SYNCOBJ_TIMELINE, &has_timelines);
    ck_assert_uint_eq(has_timelines, 1);
    ck_assert_uint_eq(info.hardware_version >> 16, 1);
    ck_assert_uint_eq(info.firmware_version >> 16, 1);
    ck_assert_uint_eq(info.vram_size, VRAM_SIZE);
    ck_assert_uint_eq(info.compute_units, 4);
}
END_TEST

START_TEST(the_preset_comes_whole_or_as_far_as_it_fits)
{
    union heddle_preset_words answer = {0};
    struct drm_heddle_query args = {.pointer = (uintptr_t)&answer};

    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_QUERY, &args), 0);
    ck_assert(args.size == sizeof(answer) && answer.preset.compute_units == 0);
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_QUERY, &args), 0);
    ck_assert_uint_eq(answer.preset.compute_units, 4);

    struct drm_heddle_get_info info = card_info(client->fd);
    ck_assert_mem_eq(info.timing, &answer, sizeof(info.timing));
}
END_TEST

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

START_TEST(the_clocks_are_those_of_records_and_of_the_host)
{
    struct drm_heddle_get_time before = {0}, after = {0};
    struct job job = marker_job(client);

    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_GET_TIME, &before), 0);
    ck_assert_int_eq(run(job), 0);
    uint64_t between = monotonic_ns();
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_GET_TIME, &after), 0);

    ck_assert(before.device_ns <= job.record->start_ns && job.record->end_ns <= after.device_ns);
    ck_assert(before.host_ns <= between && between <= after.host_ns);
}
END_TEST

START_TEST(the_cpu_and_the_card_see_the_same_bytes)
{
    const size_t size = 4 * MIB + 3 * PAGE;
    struct buffer from = buffer_create(client, size, places[_i % 2]);
    struct buffer to = buffer_create(client, size, places[_i / 2]);

    ck_assert(holds_only(to.words, size, 0));
    write_sequence(from.words, size, 7);
    ck_assert_int_eq(run(copy_job(client, to.address, from.address, size)), 0);
    ck_assert(holds_sequence(to.words, size, 7));
}
END_TEST

START_TEST(a_cpu_mapping_keeps_its_buffer)
{
    uint64_t free_before = card_info(client->fd).vram_free;
    uint32_t handle = handle_create(client, MIB, IN_VRAM);
    uint32_t *words = buffer_map(client->fd, mmap_offset(client, handle), MIB);

    handle_close(client, handle);
    write_sequence(words, MIB, 1);
    ck_assert_uint_eq(card_info(client->fd).vram_free, free_before - MIB);
    unmap_all_buffers();
    ck_assert_uint_eq(card_info(client->fd).vram_free, free_before);
}
END_TEST

START_TEST(a_mapping_can_be_cut_and_inherited)
{
    struct buffer buffer = buffer_create(client, 3 * PAGE, places[_i]);
    uint32_t *last_page = &buffer.words[2 * PAGE / sizeof(uint32_t)];
    int status;

    ck_assert_int_eq(munmap((char *)buffer.words + PAGE, PAGE), 0);
    if (fork() == 0) {
        write_sequence(last_page, PAGE, 3);
        _exit(0);
    }
    ck_assert(wait(&status) > 0 && status == 0);
    ck_assert_int_eq(run(copy_job(client, buffer.address, buffer.address + 2 * PAGE, PAGE)), 0);
    ck_assert(holds_sequence(buffer.words, PAGE, 3));
}
END_TEST

static int try_mmap(uint64_t offset, size_t size, int flags)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, client->fd, (off_t)offset);
    return start == MAP_FAILED ? errno : munmap(start, size);
}

START_TEST(a_mapping_is_shared_and_within_its_buffer)
{
    uint32_t handle = handle_create(client, 2 * PAGE, places[_i]);
    uint64_t offset = mmap_offset(client, handle);

    ck_assert_int_eq(try_mmap(offset, PAGE, MAP_SHARED), 0);
    ck_assert_int_eq(try_mmap(offset, 3 * PAGE, MAP_SHARED), EINVAL);
    ck_assert_int_eq(try_mmap(offset + PAGE, 2 * PAGE, MAP_SHARED), EINVAL);
    ck_assert_int_eq(try_mmap(offset, PAGE, MAP_PRIVATE), EINVAL);
    handle_close(client, handle);
    ck_assert_int_eq(try_mmap(offset, PAGE, MAP_SHARED), EINVAL);
}
END_TEST

START_TEST(scattered_vram_makes_one_buffer)
{
    uint32_t handles[VRAM_SIZE / MIB];
    const int count = 62;

    for (int i = 0; i < count; i++)
        handles[i] = handle_create(client, MIB, IN_VRAM);
    for (int i = 0; i < count; i += 4)
        handle_close(client, handles[i]);

    struct buffer scattered = buffer_create(client, 5 * MIB, IN_VRAM);
    struct buffer copy = buffer_create(client, 5 * MIB, IN_HOST);
    ck_assert_uint_eq(usage(client, "drm-resident-vram:"), usage(client, "drm-total-vram:"));
    write_sequence(scattered.words, scattered.size, 9);
    ck_assert_int_eq(run(copy_job(client, copy.address, scattered.address, copy.size)), 0);
    ck_assert(holds_sequence(copy.words, copy.size, 9));
}
END_TEST

/* On virtio-fs, an append pins the pages that it reads. */
START_TEST(a_mapped_host_buffer_can_be_appended_to_a_file)
{
    int fd = open("/tmp", O_TMPFILE | O_RDWR | O_APPEND, 0600);
    uint32_t *words = client->arena.words;

    words[0] = 0x12345678;
    ck_assert_int_eq(write(fd, words, sizeof(*words)), sizeof(*words));
    ck_assert_int_eq(pread(fd, &words[1], sizeof(*words), 0), sizeof(*words));
    ck_assert_uint_eq(words[1], 0x12345678);
    close(fd);
}
END_TEST

START_TEST(a_host_buffer_larger_than_memory_is_refused)
{
    struct drm_heddle_bo_create args = {.size = UINT64_C(1) << 40, .flags = IN_HOST};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_CREATE, &args), ENOMEM);
}
END_TEST

void add_buffer_tests(Suite *suite)
{
    TCase *group = add_group(suite, "buffers");

    tcase_add_test(group, the_driver_and_card_describe_themselves);
    tcase_add_test(group, the_preset_comes_whole_or_as_far_as_it_fits);
    tcase_add_test(group, the_clocks_are_those_of_records_and_of_the_host);
    tcase_add_loop_test(group, the_cpu_and_the_card_see_the_same_bytes, 0, 4);
    tcase_add_test(group, a_cpu_mapping_keeps_its_buffer);
    tcase_add_loop_test(group, a_mapping_can_be_cut_and_inherited, 0, 2);
    tcase_add_loop_test(group, a_mapping_is_shared_and_within_its_buffer, 0, 2);
    tcase_add_test(group, a_mapped_host_buffer_can_be_appended_to_a_file);
    tcase_add_test(group, scattered_vram_makes_one_buffer);
    tcase_add_test(group, a_host_buffer_larger_than_memory_is_refused);
}
