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
static uint32_t command_count;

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
    setenv("HEDDLE_DEVICES", "2", 1);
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

    ck_assert_int_eq(driver->queue_create(file, DRM_HEDDLE_QUEUE_SYSTEM_SVM, &queue), 0);
    return queue;
}

static uint64_t free_vram(void)
{
    struct drm_heddle_get_info info;

    ck_assert_int_eq(driver->get_info(file, &info), 0);
    return info.vram_free;
}

/* What the next job names. */
static struct drm_heddle_use uses[4];
static uint32_t use_count;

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
    struct driver_job job = {.queue = queue,
                             .size = sizeof(struct heddle_packet_copy),
                             .commands = address,
                             .waits = &(uint32_t){after + 1},
                             .wait_count = after >= 0,
                             .event = number + 1,
                             .uses = uses,
                             .use_count = use_count};
    ck_assert_int_eq(driver->exec(file, &job), 0);
    use_count = 0;
    return (int)number;
}

static uint32_t outcome(int number)
{
    ck_assert_int_eq(driver->event_wait(file, number + 1, INT64_MAX), 0);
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
    ck_assert_uint_lt(free_vram(), 8 * MIB);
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
    unsigned count = 0;

    for (; free_vram() > MIB; count++)
        ck_assert_int_eq(driver->bo_create(file, (1 + count * 37 % 101) * PAGE, 0, &handles[count]),
                         0);
    for (unsigned i = 0; i < count; i += 2)
        driver->bo_close(file, handles[i]);
    return free_vram();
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
    const uint64_t spare = MIB / 2, size = fragment_vram() - spare, pages = size / PAGE;
    const uint64_t window = DATA + 64 * MIB, first = pages / 2;

    ck_assert_uint_gt(size, 12 * MIB);
    uint8_t *data = make_buffer(DATA, size, 0, &handle);
    ck_assert_uint_le(free_vram(), spare);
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

/* Eviction. The buffers are of 12 MiB, so that two fit. */

#define BIG (12 * MIB)

struct big {
    uint32_t handle;
    uint64_t address;
};

/* Its last byte is one more than its number. */
static struct big make_big(unsigned number)
{
    struct big big = {.address = DATA + BIG * number};
    uint8_t *data = make_buffer(big.address, BIG, 0, &big.handle);

    data[BIG - 1] = number + 1;
    driver->bo_unmap(file, big.handle, data, BIG);
    return big;
}

/* A move changes this. */
static void *place_of(struct big big)
{
    void *memory;

    ck_assert_int_eq(driver->bo_map(file, big.handle, BIG, &memory), 0);
    driver->bo_unmap(file, big.handle, memory, BIG);
    return memory;
}

static void name(uint32_t handle, uint32_t flags)
{
    uses[use_count++] = (struct drm_heddle_use){handle, flags};
}

static uint8_t read_byte(uint32_t queue, uint64_t address)
{
    ck_assert_uint_eq(outcome(copy_byte(queue, COMMANDS + MIB - 1, address, -1)), HEDDLE_STATUS_OK);
    return ((uint8_t *)commands)[MIB - 1];
}

START_TEST(the_least_recently_used_buffer_makes_way)
{
    uint32_t queue = make_queue();
    struct big first = make_big(0), second = make_big(1), third = make_big(2);
    void *places[] = {place_of(first), place_of(second), place_of(third)};

    /* The third is in host memory, and the card reaches it there. */
    ck_assert_uint_eq(read_byte(queue, third.address + BIG - 1), 3);
    ck_assert_ptr_eq(place_of(third), places[2]);

    name(first.handle, 0);
    ck_assert_uint_eq(read_byte(queue, first.address + BIG - 1), 1);
    name(third.handle, 0);
    ck_assert_uint_eq(read_byte(queue, third.address + BIG - 1), 3);
    ck_assert_ptr_eq(place_of(first), places[0]);
    ck_assert_ptr_eq(place_of(third), places[1]);
    ck_assert_uint_eq(read_byte(queue, second.address + BIG - 1), 2);

    name(first.handle, DRM_HEDDLE_USE_ON_HOST);
    ck_assert_uint_eq(read_byte(queue, first.address + BIG - 1), 1);
    ck_assert_uint_gt(free_vram(), BIG);
}

/* The first is in use by the same job, mapped for the CPU, or imported by another card. */
START_TEST(some_buffers_are_never_evicted)
{
    uint32_t queue = make_queue(), imported;
    struct big first = make_big(0), second = make_big(1), third = make_big(2);
    void *place = place_of(first), *other_place = place_of(second);
    struct driver_file *other;

    ck_assert_int_eq(driver->open(1, &other), 0);
    name(third.handle, 0);
    if (_i == 0)
        name(first.handle, 0);
    else if (_i == 1)
        ck_assert_int_eq(driver->bo_map(file, first.handle, BIG, &place), 0);
    else
        ck_assert_int_eq(driver->bo_import(other, file, first.handle, &imported), 0);
    ck_assert_uint_eq(read_byte(queue, third.address + BIG - 1), 3);
    ck_assert_ptr_eq(place_of(first), place);
    ck_assert_ptr_eq(place_of(third), other_place);
    driver->close(other);
}

START_TEST(busy_files_share_vram)
{
    uint32_t queue = make_queue();
    struct driver_file *owner = file;
    struct big first = make_big(0), second = make_big(1);
    void *first_place = place_of(first), *second_place = place_of(second);

    name(first.handle, 0);
    name(second.handle, 0);
    read_byte(queue, first.address);
    ck_assert_int_eq(driver->open(0, &file), 0);
    ck_assert_ptr_eq(place_of(make_big(0)), first_place);
    driver->close(file);
    file = owner;
    ck_assert_ptr_eq(place_of(second), second_place);
    ck_assert_uint_eq(read_byte(queue, first.address + BIG - 1), 1);
}

START_TEST(page_tables_push_buffers_out)
{
    uint32_t queue = make_queue(), handle;
    struct big first = make_big(0), second = make_big(1);

    /* Each takes two tables, and the 8 MiB that are free hold 2,048. */
    ck_assert_int_eq(driver->bo_create(file, PAGE, DRM_HEDDLE_BO_HOST, &handle), 0);
    for (uint64_t i = 2; i < 1200; i++)
        ck_assert_int_eq(bind(DRM_HEDDLE_BIND_MAP, handle, COMMANDS + (i << 30), PAGE), 0);
    ck_assert_uint_eq(read_byte(queue, first.address + BIG - 1), 1);
    ck_assert_uint_eq(read_byte(queue, second.address + BIG - 1), 2);
}

START_TEST(another_card_reads_what_it_has_imported)
{
    struct driver_file *exporter = file;
    struct big big = make_big(4);
    uint32_t private, handle;

    ck_assert_int_eq(driver->bo_create(file, PAGE, DRM_HEDDLE_BO_PRIVATE, &private), 0);
    ck_assert_int_eq(driver->open(1, &file), 0);
    commands = make_buffer(COMMANDS, MIB, DRM_HEDDLE_BO_HOST, &handle);
    ck_assert_int_eq(driver->bo_import(file, exporter, private, &handle), -EINVAL);
    ck_assert_int_eq(driver->bo_import(file, exporter, big.handle, &handle), 0);
    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_MAP, handle, DATA, BIG), 0);
    ck_assert_uint_eq(read_byte(make_queue(), DATA + BIG - 1), 5);
    driver->close(file);
    file = exporter;
}

/* Faults. */

START_TEST(a_managed_buffer_comes_with_a_fault_or_a_prefetch)
{
    const uint64_t size = 2 * MIB;
    uint8_t *data = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint32_t queue = make_queue(), handle;

    ck_assert_int_eq(
        driver->bo_create(file, size, DRM_HEDDLE_BO_MANAGED | DRM_HEDDLE_BO_PRIVATE, &handle), 0);
    ck_assert_int_eq(driver->bo_map_managed(file, handle, size, data), 0);
    ck_assert_int_eq(bind(DRM_HEDDLE_BIND_MAP, handle, DATA, size), 0);
    data[5] = 42;
    uint64_t before = free_vram();

    ck_assert_uint_eq(outcome(copy_byte(queue, DATA + 6, DATA + 5, -1)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(free_vram(), before - size);
    name(handle, DRM_HEDDLE_USE_ON_HOST);
    read_byte(queue, COMMANDS);
    ck_assert_uint_eq(free_vram(), before);
    ck_assert_uint_eq(data[6]++, 42);
    name(handle, 0);
    read_byte(queue, COMMANDS);
    ck_assert_uint_eq(free_vram(), before - size);
    ck_assert_uint_eq(read_byte(queue, DATA + 6), 43);
}

START_TEST(only_a_queue_that_asks_reaches_the_process)
{
    static uint8_t bytes[] = {42, 0};
    uint32_t plain;

    ck_assert_int_eq(driver->queue_create(file, 0, &plain), 0);
    ck_assert_uint_eq(outcome(copy_byte(plain, (uintptr_t)bytes + 1, (uintptr_t)bytes, -1)),
                      HEDDLE_STATUS_READ_FAULT);
    ck_assert_uint_eq(outcome(copy_byte(make_queue(), (uintptr_t)bytes + 1, (uintptr_t)bytes, -1)),
                      HEDDLE_STATUS_OK);
    ck_assert_uint_eq(bytes[1], 42);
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
    tcase_add_test(card, the_least_recently_used_buffer_makes_way);
    tcase_add_loop_test(card, some_buffers_are_never_evicted, 0, 3);
    tcase_add_test(card, busy_files_share_vram);
    tcase_add_test(card, page_tables_push_buffers_out);
    tcase_add_test(card, another_card_reads_what_it_has_imported);
    tcase_add_test(card, a_managed_buffer_comes_with_a_fault_or_a_prefetch);
    tcase_add_test(card, only_a_queue_that_asks_reaches_the_process);
    suite_add_tcase(suite, card);
    return suite;
}
