// SPDX-License-Identifier: MIT
/* More buffers than VRAM holds. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define PART  (16 * MIB)
#define PARTS 16

static const uint32_t kinds[] = {IN_VRAM, PRIVATE};

static uint64_t resident(const struct client *owner)
{
    return usage(owner, "drm-resident-vram:");
}

/* Both ends, and a word of each 2 MiB between them: touching every page would be slow. */
static bool is_filled_with(const struct buffer *buffer, uint32_t value)
{
    for (size_t i = 0; i < buffer->size / sizeof(value); i += MIB / 2 + 1) {
        if (buffer->words[i] != value)
            return false;
    }
    return buffer->words[buffer->size / sizeof(value) - 1] == value;
}

/* Each job copies one buffer to the next, and all are queued before the first can run. */
START_TEST(four_times_the_vram_is_used_a_job_at_a_time)
{
    struct buffer parts[PARTS];
    volatile struct gate *gate;

    go_long_running(client);
    for (int i = 0; i < PARTS; i++)
        parts[i] = buffer_create(client, PART, kinds[_i]);
    ck_assert_uint_eq(usage(client, "drm-total-vram:"), 4 * VRAM_SIZE);

    exec(gate_job(client, &gate));
    uint32_t last = exec_using(fill_job(client, parts[0].address, PART, 7), &parts[0], 0);
    for (int i = 1; i < PARTS; i++)
        last = exec_using(copy_job(client, parts[i].address, parts[i - 1].address, PART), &parts[i],
                          0);
    gate_open(gate);

    ck_assert_int_eq(event_error(client, last), 0);
    for (int i = 0; i < PARTS; i++)
        ck_assert(is_filled_with(&parts[i], 7));
    /* The first three were in VRAM already, and no buffer came twice. */
    ck_assert_uint_eq(usage(client, "heddle-moved-in-bytes:"), (PARTS - 3) * PART);
}
END_TEST

START_TEST(an_ordinary_job_reaches_buffers_wherever_they_are)
{
    struct buffer parts[PARTS];

    for (int i = 0; i < PARTS; i++) {
        parts[i] = buffer_create(client, PART, IN_VRAM);
        ck_assert(is_filled_with(&parts[i], 0));
        ck_assert_int_eq(run(fill_job(client, parts[i].address, PART, i)), 0);
    }
    for (int i = 0; i < PARTS; i++)
        ck_assert(is_filled_with(&parts[i], i));
}
END_TEST

/* A job that runs on while its buffer's VRAM goes to another must not write there. */
START_TEST(a_running_kernel_is_preempted_for_a_move)
{
    struct client newcomer = client_open(0);
    struct buffer buffer = buffer_create(client, 3 * PART, kinds[_i]);
    volatile struct gate *gate = (struct gate *)buffer.words;

    go_long_running(client);
    gate->target = buffer.address + 2 * PART;
    uint32_t event = exec_using(gate_job_at(client, buffer.address), &buffer, 0);
    await_beat(gate);

    /* The kernel's owner has more than the newcomer would, so it gives way although it is busy. */
    struct buffer fresh = buffer_create(&newcomer, 2 * PART, IN_VRAM);
    ck_assert_uint_eq(resident(&newcomer), 2 * PART);
    ck_assert_uint_eq(resident(client), 0);
    ck_assert_uint_eq(usage(client, "heddle-preemptions:"), 1);

    await_beat(gate);
    gate_open(gate);
    ck_assert_int_eq(event_error(client, event), 0);
    ck_assert_uint_eq(buffer.words[2 * PART / sizeof(uint32_t)], 1);
    ck_assert(holds_only(fresh.words, PAGE, 0) && is_filled_with(&fresh, 0));
}
END_TEST

START_TEST(a_busy_client_keeps_its_fair_share)
{
    struct client rival = client_open(0);
    struct buffer mine = buffer_create(client, 3 * PART, PRIVATE);
    volatile struct gate *gate;

    go_long_running(client);
    go_long_running(&rival);
    uint32_t event = exec_using(gate_job(client, &gate), &mine, 0);
    await_beat(gate);

    struct buffer theirs = buffer_create(&rival, 3 * PART, PRIVATE);
    ck_assert_int_eq(
        event_error(&rival, exec_using(fill_job(&rival, theirs.address, 3 * PART, 5), &theirs, 0)),
        0);
    ck_assert_uint_eq(resident(client), 3 * PART);

    /* Once it has been idle for a while, it gives way. */
    gate_open(gate);
    ck_assert_int_eq(event_error(client, event), 0);
    while (!resident(&rival)) {
        usleep(100000);
        move_to_vram(&rival, &theirs);
    }
    ck_assert_uint_eq(resident(client), 0);
    ck_assert(is_filled_with(&theirs, 5));
}
END_TEST

/* The buffer is bound after the job has started, and must get its fence all the same. */
START_TEST(an_ordinary_job_keeps_its_buffers_in_place)
{
    struct client newcomer = client_open(0);
    volatile struct gate *gate;
    uint32_t fence = submit(gate_job(client, &gate));

    await_beat(gate);
    struct buffer buffer = buffer_create(client, 3 * PART, kinds[_i]);
    struct buffer fresh = buffer_create(&newcomer, PART, IN_VRAM);
    ck_assert_uint_eq(resident(client), 3 * PART);
    ck_assert_int_eq(run(fill_job(&newcomer, fresh.address, PART, 4)), 0);
    ck_assert_uint_eq(resident(&newcomer), 0);

    gate->target = buffer.address;
    gate_open(gate);
    ck_assert_int_eq(fence_error(client, fence), 0);
    ck_assert_uint_eq(buffer.words[0], 1);

    /* A later submit brings the newcomer's buffer in. */
    while (!resident(&newcomer)) {
        usleep(100000);
        ck_assert_int_eq(run(marker_job(&newcomer)), 0);
    }
    ck_assert(is_filled_with(&fresh, 4));
    ck_assert_int_eq(run(copy_job(client, buffer.address + 4, buffer.address, 4)), 0);
    ck_assert_uint_eq(buffer.words[1], 1);
}
END_TEST

static atomic_bool moving;

static void *count_up(void *word)
{
    volatile uint32_t *counter = word;
    uintptr_t count = 0;

    for (; atomic_load(&moving); count++)
        *counter = *counter + 1;
    return (void *)count;
}

START_TEST(no_store_of_the_cpu_is_lost_in_a_move)
{
    struct buffer buffer = buffer_create(client, 2 * MIB, kinds[_i]);
    pthread_t thread;
    void *count;

    go_long_running(client);
    moving = true;
    ck_assert_int_eq(pthread_create(&thread, NULL, count_up, buffer.words), 0);
    for (int i = 0; i < 20; i++) {
        move_to_host(client, &buffer);
        move_to_vram(client, &buffer);
    }
    moving = false;
    pthread_join(thread, &count);
    ck_assert_uint_eq(buffer.words[0], (uint32_t)(uintptr_t)count);
    ck_assert_uint_eq(usage(client, "heddle-moved-out-bytes:"), 20 * buffer.size);
}
END_TEST

/* Small pages 2 MiB apart take a table each, which is more than buffers leave free. */
START_TEST(page_tables_evict_buffers)
{
    struct client newcomer = client_open(0);
    struct buffer hoard = buffer_create(client, 62 * MIB, IN_VRAM);
    uint32_t page = handle_create(&newcomer, PAGE, IN_HOST);
    uint64_t address = 0;

    write_sequence(hoard.words, PAGE, 3);
    for (int i = 0; i < 600; i++)
        address = bind_anywhere(&newcomer, page, PAGE, READ_WRITE);
    ck_assert_int_eq(run(fill_job(&newcomer, address, PAGE, 1)), 0);
    ck_assert_uint_eq(resident(client), 0);
    ck_assert(holds_sequence(hoard.words, PAGE, 3));
}
END_TEST

START_TEST(a_move_keeps_the_rights_and_holes_of_mappings)
{
    struct buffer buffer = buffer_create(client, 4 * MIB, PRIVATE);
    uint64_t read_only = bind_anywhere(client, buffer.handle, buffer.size, READ_ONLY);

    go_long_running(client);
    unbind(client, buffer.address + PAGE, PAGE);
    for (uint32_t round = 1; round <= 2; round++) {
        (round == 1 ? move_to_host : move_to_vram)(client, &buffer);
        ck_assert_int_eq(exec_and_wait(fill_job(client, read_only, 4, 9)), EFAULT);
        ck_assert_int_eq(exec_and_wait(fill_job(client, buffer.address + PAGE, 4, 9)), EFAULT);
        ck_assert_int_eq(exec_and_wait(fill_job(client, buffer.address + 3 * MIB, 4, round)), 0);
        ck_assert_int_eq(exec_and_wait(copy_job(client, buffer.address, read_only + 3 * MIB, 4)),
                         0);
        ck_assert_uint_eq(buffer.words[0], round);
    }
}
END_TEST

void add_eviction_tests(Suite *suite)
{
    TCase *group = add_group(suite, "eviction");

    tcase_add_loop_test(group, four_times_the_vram_is_used_a_job_at_a_time, 0, 2);
    tcase_add_test(group, an_ordinary_job_reaches_buffers_wherever_they_are);
    tcase_add_loop_test(group, a_running_kernel_is_preempted_for_a_move, 0, 2);
    tcase_add_test(group, a_busy_client_keeps_its_fair_share);
    tcase_add_loop_test(group, an_ordinary_job_keeps_its_buffers_in_place, 0, 2);
    tcase_add_loop_test(group, no_store_of_the_cpu_is_lost_in_a_move, 0, 2);
    tcase_add_test(group, page_tables_evict_buffers);
    tcase_add_test(group, a_move_keeps_the_rights_and_holes_of_mappings);
}
