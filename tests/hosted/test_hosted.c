// SPDX-License-Identifier: MIT
/* The hosted driver, through the interface that the runtime uses. */
#include "libruntime/driver.h"
#include "tests/support/check_main.h"
#include "uapi/heddle_mmu.h"
#include "uapi/heddle_packets.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB      (UINT64_C(1) << 20)
#define PAGE     HEDDLE_PAGE_SIZE
#define COMMANDS HEDDLE_VA_DEVICE_START
#define DATA     (COMMANDS + 64 * MIB)
#define UNMAPPED (COMMANDS + 1024 * MIB)

struct command {
    struct heddle_packet_copy packet;
    struct heddle_record record;
};

static const struct driver *driver;
static struct driver_file *file;
static struct command *commands;
static uint32_t command_count, syncs[1024];

static void load(void)
{
    char *path;

    ck_assert_int_gt(
        asprintf(&path, "%s/lib/heddle/" HOSTED_DRIVER_LIBRARY, getenv("HEDDLE_STAGE")), 0);
    void *library = dlopen(path, RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    driver = dlsym(library, HOSTED_DRIVER_SYMBOL);
    free(path);
    setenv("HEDDLE_VRAM", "33554432", 1);
}

static int bind(uint32_t op, uint32_t handle, uint64_t address, uint64_t size)
{
    uint32_t flags = op == DRM_HEDDLE_BIND_MAP ? DRM_HEDDLE_BIND_WRITE : 0;

    return driver->bind(file, &(struct drm_heddle_bind_op){op, flags, handle, 0, 0, address, size});
}

static void *make_buffer(uint64_t address, uint64_t size, uint32_t flags, uint32_t *handle)
{
    void *memory;

    ck_assert_int_eq(driver->bo_create(file, size, flags, handle), 0);
    ck_assert_int_eq(driver->bo_map(file, *handle, size, &memory), 0);
    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_MAP, *handle, address, size), 0);
    return memory;
}

static void open_card(void)
{
    uint32_t handle;

    load();
    ck_assert_int_eq(driver->open(0, &file), 0);
    commands = make_buffer(COMMANDS, MIB, DRM_HEDDLE_BO_HOST, &handle);
}

static void close_card(void)
{
    driver->close(file);
}

static uint32_t make_queue(void)
{
    uint32_t queue;

    ck_assert_int_eq(driver->queue_create(file, DRM_HEDDLE_PRIORITY_NORMAL, &queue), 0);
    return queue;
}

/* Copies one byte, after the command numbered "after" unless that is negative. */
static int copy_byte(uint32_t queue, uint64_t dst, uint64_t src, int after)
{
    uint32_t number = command_count++;
    uint64_t address = COMMANDS + number * sizeof(struct command);

    commands[number].packet = (struct heddle_packet_copy){
        .header = {HEDDLE_PACKET_COPY, 0, sizeof(struct heddle_packet_copy),
                   address + offsetof(struct command, record)},
        .dst.address = dst,
        .src.address = src,
        .size = {1, 1, 1},
    };
    ck_assert_int_eq(driver->sync_create(file, &syncs[number]), 0);
    struct driver_job job = {queue,      sizeof(struct heddle_packet_copy),
                             address,    after < 0 ? NULL : &syncs[after],
                             after >= 0, syncs[number]};
    ck_assert_int_eq(driver->submit(file, &job), 0);
    return (int)number;
}

static uint32_t outcome(int number)
{
    ck_assert_int_eq(driver->sync_wait(file, syncs[number], INT64_MAX), 0);
    return commands[number].record.status;
}

static int thread_count(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    ck_assert_ptr_nonnull(tasks);
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

START_TEST(queries_follow_the_settings_and_leave_no_thread)
{
    struct drm_heddle_get_info info;
    int threads = thread_count();

    setenv("HEDDLE_DEVICES", "2", 1);
    setenv("HEDDLE_COMPUTE_UNITS", "7", 1);
    ck_assert_uint_eq(driver->count_cards(), 2);
    ck_assert_int_eq(driver->open(2, &file), -ENODEV);
    ck_assert_int_eq(driver->open(1, &file), 0);
    ck_assert_int_eq(driver->get_info(file, &info), 0);
    ck_assert_uint_eq(info.compute_units, 7);
    ck_assert_uint_eq(info.vram_size, 32 * MIB);
    /* A joined thread stays listed for a moment. */
    for (int tries = 0; tries < 1000 && thread_count() > threads; tries++)
        usleep(10000);
    ck_assert_int_eq(thread_count(), threads);
    driver->close(file);
}

static const char *const bad_settings[][2] = {
    {"HEDDLE_DEVICES", "0"},     {"HEDDLE_COMPUTE_UNITS", "257"}, {"HEDDLE_VRAM", "1X"},
    {"HEDDLE_VRAM", "33554433"}, {"HEDDLE_THREADS", "-1"},        {"HEDDLE_THREADS", ""},
};

START_TEST(a_bad_setting_gives_no_card)
{
    setenv(bad_settings[_i][0], bad_settings[_i][1], 1);
    ck_assert_uint_eq(driver->count_cards(), 0);
}

START_TEST(a_chain_longer_than_the_ring_runs_in_order)
{
    uint32_t handle, queues[] = {make_queue(), make_queue()};
    uint8_t *data = make_buffer(DATA, PAGE, 0, &handle);
    int last = -1;

    data[0] = 42;
    for (uint64_t i = 0; i < 1000; i++)
        last = copy_byte(queues[i / 150 % 2], DATA + i + 1, DATA + i, last);
    ck_assert_uint_eq(outcome(last), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(data[1000], 42);
}

START_TEST(a_failure_cancels_only_what_waits_for_it)
{
    uint32_t handle, first = make_queue(), second = make_queue();
    uint8_t *data = make_buffer(DATA, PAGE, 0, &handle);

    data[0] = 42;
    int failed = copy_byte(first, UNMAPPED, DATA, -1);
    int same_queue = copy_byte(first, DATA + 1, DATA, failed);
    int other_queue = copy_byte(second, DATA + 2, DATA, same_queue);
    int independent = copy_byte(second, DATA + 3, DATA, -1);

    ck_assert_uint_eq(outcome(failed), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(outcome(other_queue), HEDDLE_STATUS_PENDING);
    ck_assert_uint_eq(outcome(independent), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(outcome(copy_byte(first, DATA + 4, DATA, failed)), HEDDLE_STATUS_PENDING);
    ck_assert_mem_eq(data, ((uint8_t[]){42, 0, 0, 42, 0}), 5);
}

START_TEST(a_mapping_keeps_its_buffer_and_reused_vram_is_zero)
{
    uint32_t handle, queue = make_queue();
    uint8_t *data = make_buffer(DATA, 24 * MIB, 0, &handle);

    data[5 * MIB] = 42;
    driver->bo_close(file, handle);
    ck_assert_int_eq(driver->bo_create(file, 24 * MIB, 0, &handle), -ENOMEM);
    ck_assert_uint_eq(outcome(copy_byte(queue, DATA, DATA + 5 * MIB, -1)), HEDDLE_STATUS_OK);

    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_UNMAP, 0, DATA, 24 * MIB), 0);
    ck_assert_uint_eq(outcome(copy_byte(queue, COMMANDS + MIB - 1, DATA, -1)),
                      HEDDLE_STATUS_READ_FAULT);
    data = make_buffer(DATA, 24 * MIB, 0, &handle);
    ck_assert_ptr_null(memchr(data, 42, 24 * MIB));
}

/* Fills VRAM with buffers of many sizes, and frees every other. Returns what is free then. */
static uint64_t fragment_vram(void)
{
    static uint32_t handles[1024];
    struct drm_heddle_get_info info;
    unsigned count = 0;

    while (driver->bo_create(file, (1 + count * 37 % 101) * PAGE, 0, &handles[count]) == 0)
        count++;
    for (unsigned i = 0; i < count; i += 2)
        driver->bo_close(file, handles[i]);
    ck_assert_int_eq(driver->get_info(file, &info), 0);
    return info.vram_free;
}

/* In the child, all of VRAM is new, and none of it is the parent's. */
static void overwrite_vram_in_a_child(void)
{
    uint32_t handle;
    int status;

    if (fork() == 0) {
        void *memory;
        bool works = driver->open(0, &file) == 0 &&
                     driver->bo_create(file, 30 * MIB, 0, &handle) == 0 &&
                     driver->bo_map(file, handle, 30 * MIB, &memory) == 0 &&
                     !memchr(memory, 42, 30 * MIB) && memset(memory, 1, 30 * MIB);
        _exit(!works);
    }
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);
}

START_TEST(all_free_vram_can_be_had_however_it_lies)
{
    uint32_t handle, queue = make_queue();
    const uint64_t spare = 16 * PAGE, size = fragment_vram() - spare, pages = size / PAGE;
    const uint64_t window = DATA + 64 * MIB, first = pages / 2;

    ck_assert_uint_gt(size, 12 * MIB);
    ck_assert_int_eq(driver->bo_create(file, size + spare + PAGE, 0, &handle), -ENOMEM);
    uint8_t *data = make_buffer(DATA, size, 0, &handle);
    struct drm_heddle_bind_op half = {DRM_HEDDLE_BIND_MAP, 0,      handle,      0,
                                      first * PAGE,        window, first * PAGE};
    ck_assert_int_eq(driver->bind(file, &half), 0);

    for (uint64_t page = 0; page < pages; page++)
        data[page * PAGE] = 2 + page % 251;
    overwrite_vram_in_a_child();
    for (uint64_t page = 0; page < first; page += 7) {
        int copy = copy_byte(queue, DATA + page * PAGE + 1, window + page * PAGE, -1);

        ck_assert_uint_eq(outcome(copy), HEDDLE_STATUS_OK);
        ck_assert_uint_eq(data[page * PAGE + 1], 2 + (first + page) % 251);
    }

    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_UNMAP, 0, window, first * PAGE), 0);
    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_UNMAP, 0, DATA, size), 0);
    driver->bo_close(file, handle);
    for (uint64_t page = 0; page < pages; page++) {
        ck_assert_int_eq(driver->bo_create(file, PAGE, 0, &handle), 0);
        ck_assert_int_eq(driver->bo_map(file, handle, PAGE, (void **)&data), 0);
        ck_assert_uint_eq(data[0], 0);
    }
}

START_TEST(user_pages_are_checked_and_then_used_in_place)
{
    uint8_t *pages =
        mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint32_t handle;

    ck_assert_int_eq(mprotect(pages + PAGE, PAGE, PROT_READ), 0);
    ck_assert_int_eq(driver->bo_userptr(file, pages + 1, PAGE, 0, &handle), -EINVAL);
    ck_assert_int_eq(driver->bo_userptr(file, pages, 2 * PAGE, 0, &handle), -EFAULT);
    ck_assert_int_eq(
        driver->bo_userptr(file, pages, 2 * PAGE, DRM_HEDDLE_USERPTR_READ_ONLY, &handle), 0);
    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_MAP, handle, DATA, PAGE), -EINVAL);

    ck_assert_int_eq(driver->bo_userptr(file, pages, PAGE, 0, &handle), 0);
    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_MAP, handle, DATA, PAGE), 0);
    pages[0] = 42;
    ck_assert_uint_eq(outcome(copy_byte(make_queue(), DATA + 9, DATA, -1)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(pages[9], 42);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("hosted");
    TCase *settings = tcase_create("settings"), *card = tcase_create("card");

    tcase_add_checked_fixture(settings, load, NULL);
    tcase_add_test(settings, queries_follow_the_settings_and_leave_no_thread);
    tcase_add_loop_test(settings, a_bad_setting_gives_no_card, 0,
                        sizeof(bad_settings) / sizeof(bad_settings[0]));
    suite_add_tcase(suite, settings);

    tcase_add_checked_fixture(card, open_card, close_card);
    tcase_add_test(card, a_chain_longer_than_the_ring_runs_in_order);
    tcase_add_test(card, a_failure_cancels_only_what_waits_for_it);
    tcase_add_test(card, a_mapping_keeps_its_buffer_and_reused_vram_is_zero);
    tcase_add_test(card, all_free_vram_can_be_had_however_it_lies);
    tcase_add_test(card, user_pages_are_checked_and_then_used_in_place);
    suite_add_tcase(suite, card);
    return suite;
}
