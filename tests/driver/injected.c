// SPDX-License-Identifier: MIT
/* Each fault of `heddle inject`, and resets and sleep, with a bystander whose data must survive. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DUMP SECOND_CARD "/devcoredump/data"

static struct client victim, bystander;
static struct buffer heirloom;

static void open_clients(void)
{
    restore_timeouts();
    try_write_file(DUMP, "forget it");
    victim = client_open(1);
    bystander = client_open(1);
    heirloom = buffer_create(&bystander, MIB, IN_VRAM);
    write_sequence(heirloom.words, MIB, 5);
}

static void assert_clients_are_well(void)
{
    struct buffer copy = buffer_create(&bystander, MIB, IN_HOST);

    ck_assert_int_eq(run(copy_job(&bystander, copy.address, heirloom.address, MIB)), 0);
    ck_assert(holds_sequence(copy.words, MIB, 5));
    ck_assert(holds_sequence(heirloom.words, MIB, 5));
    assert_works(&victim);
    assert_works(client);
}

static void assert_all_is_well(void)
{
    restore_timeouts();
    assert_clients_are_well();
}

static uint32_t start_kernel(volatile struct gate **gate)
{
    uint32_t fence = submit(gate_job(&victim, gate));

    await_beat(*gate);
    return fence;
}

static void assert_dump_says(const char *part)
{
    await_text(DUMP, "HDDP");
    assert_contains(heddle("dump " DUMP), part);
}

static const struct {
    const char *command;
    const char *message;
} harmless[] = {
    {"inject lost-interrupt 1", NULL},
    {"inject spurious-interrupt 1", NULL},
    {"inject aer-correctable 1", "BadTLP"},
};

START_TEST(a_harmless_fault_fails_no_job)
{
    volatile struct gate *gate;
    uint32_t fence = start_kernel(&gate);

    if (harmless[_i].message) {
        allow_kernel_complaints();
        expect_kernel_message(harmless[_i].message);
    }
    heddle(harmless[_i].command);
    ck_assert(fence_is_pending(&victim, fence));
    gate_open(gate);
    ck_assert_int_eq(fence_error(&victim, fence), 0);
    assert_all_is_well();
}
END_TEST

START_TEST(a_dma_error_fails_one_job)
{
    heddle("inject dma-error 1");
    ck_assert_int_eq(run(marker_job(&victim)), EIO);
    assert_all_is_well();
}
END_TEST

START_TEST(a_hung_engine_costs_its_job)
{
    struct buffer buffer = buffer_create(&victim, PAGE, IN_VRAM);

    expect_kernel_message("makes no progress");
    set(PROGRESS_TIMEOUT, "500");
    heddle("inject engine-hang 1");
    ck_assert_int_eq(run(fill_job(&victim, buffer.address, PAGE, 1)), ETIMEDOUT);
    assert_all_is_well();
    assert_dump_says("priority: HUNG\n  jobs: 1 submitted, 0 completed, 0 reaped");
    assert_dump_says("fill of 4096 x 1 x 1 bytes at 0xffff800000200000");
}
END_TEST

START_TEST(crashed_firmware_is_reloaded)
{
    volatile struct gate *gate;
    uint32_t fence = start_kernel(&gate);

    expect_kernel_message("the firmware is not running; reloading");
    heddle("inject firmware-crash 1");
    ck_assert_int_eq(fence_error(&victim, fence), EIO);
    assert_all_is_well();
    assert_dump_says("crashed at 0x");
    assert_dump_says("launch of 1 x 1 x 1 work-items");
}
END_TEST

static void hang_under_a_job(const char *command)
{
    expect_kernel_message("did not abort a job; reloading");
    set(PROGRESS_TIMEOUT, "500");
    set(REQUEST_TIMEOUT, "2000");
    heddle(command);
    ck_assert_int_eq(run(marker_job(&victim)), ETIMEDOUT);
    assert_all_is_well();
    assert_dump_says("unanswered");
}

START_TEST(hung_firmware_is_reloaded)
{
    hang_under_a_job("inject firmware-hang 1");
}
END_TEST

START_TEST(a_hung_card_is_reset)
{
    expect_kernel_message("resetting the function");
    hang_under_a_job("inject card-hang 1");
}
END_TEST

START_TEST(a_hung_card_is_reset_before_a_closed_file_is_freed)
{
    volatile struct gate *gate;
    uint32_t fence = start_kernel(&gate);

    expect_kernel_message("did not destroy a queue; reloading");
    expect_kernel_message("resetting the function");
    set(REQUEST_TIMEOUT, "2000");
    heddle("inject card-hang 1");
    queue_destroy(&victim, victim.queue);

    uint32_t beats = gate->beats;
    ck_assert_int_eq(fence_error(&victim, fence), ECANCELED);
    victim.queue = queue_create(&victim);
    assert_all_is_well();
    ck_assert_uint_eq(gate->beats, beats);
}
END_TEST

START_TEST(a_hung_card_is_reset_when_it_is_bound)
{
    expect_kernel_message("the card does not stop");
    close_everything();
    set(REQUEST_TIMEOUT, "2000");
    heddle("inject card-hang 1");
    rebind_second_card(unbind_second_card());
}
END_TEST

/* Twice, since the state that a recovery restores must have been saved again. */
START_TEST(a_bus_error_costs_the_running_jobs)
{
    allow_kernel_complaints();
    for (int round = 0; round < 2; round++) {
        volatile struct gate *gate;
        uint32_t fence = start_kernel(&gate);

        heddle(_i ? "inject aer-fatal 1" : "inject aer-nonfatal 1");
        ck_assert_int_eq(fence_error(&victim, fence), EIO);
        assert_all_is_well();
    }
}
END_TEST

static void *reset_often(void *finished)
{
    for (int i = 0; i < 5; i++) {
        set(SECOND_CARD "/reset", "1");
        usleep(100000);
    }
    *(atomic_bool *)finished = true;
    return NULL;
}

/* The BARs decode nothing during a reset, so each of these has to wait for its end. */
START_TEST(a_reset_loses_no_store_bind_or_scrub)
{
    struct buffer counter = buffer_create(&victim, PAGE, IN_VRAM);
    volatile uint32_t *count = counter.words;
    atomic_bool finished = false;
    pthread_t thread;

    ck_assert_int_eq(pthread_create(&thread, NULL, reset_often, &finished), 0);
    for (uint32_t expected = 0; !atomic_load(&finished);) {
        uint32_t handle = handle_create(&victim, PAGE, IN_VRAM);
        uint64_t address = bind_anywhere(&victim, handle, PAGE, READ_WRITE);

        for (int i = 0; i < 100000; i++, expected++)
            *count = *count + 1;
        ck_assert_uint_eq(*count, expected);
        unbind(&victim, address, PAGE);
        handle_close(&victim, handle);
    }
    pthread_join(thread, NULL);
    assert_all_is_well();
}
END_TEST

START_TEST(a_card_can_leave_its_slot_under_load)
{
    volatile struct gate *gate;
    int sync_file = fence_export(&victim, start_kernel(&gate));

    heddle(_i ? "inject surprise-removal 1" : "inject unplug 1");
    ck_assert_int_eq(sync_file_error(sync_file), ENODEV);
    ck_assert_int_eq(try_submit(marker_job(&victim)), ENODEV);
    ck_assert(holds_only(heirloom.words, MIB, 0));
    assert_works(client);

    close_everything();
    heddle("inject plug 1");
    struct client newcomer = client_open(1);
    assert_works(&newcomer);
}
END_TEST

START_TEST(a_card_sleeps_only_while_it_is_closed)
{
    set(SECOND_CARD "/power/autosuspend_delay_ms", "0");
    set(SECOND_CARD "/power/control", "auto");
    assert_all_is_well();
    assert_contains(get(SECOND_CARD "/power_state"), "D0");

    for (int round = 0; round < 2; round++) {
        close_everything();
        await_text(SECOND_CARD "/power_state", "D3hot");
        assert_contains(heddle("smi"), "asleep");
        struct client waker = client_open(1);
        assert_works(&waker);
    }
    set(SECOND_CARD "/power/control", "on");
}
END_TEST

/* A long-running kernel that counts in the process's own memory. */
static uint32_t start_long_kernel(struct client *owner, volatile struct gate **gate)
{
    *owner = client_open(1);
    go_long_running(owner);
    *gate = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    (*gate)->target = (uintptr_t)&(*gate)->passed;

    uint32_t event = exec(gate_job_at(owner, (uintptr_t)*gate));
    await_beat(*gate);
    return event;
}

/* A reset takes the CPU's mappings away, which calls the notifier while the card is offline. */
START_TEST(a_reset_leaves_no_stale_entry_of_a_process)
{
    volatile struct gate *gate;
    struct client owner;
    uint32_t event = start_long_kernel(&owner, &gate);
    struct buffer mapped = buffer_create(&owner, PAGE, IN_HOST);
    struct job through_cpu_address = fill_job(&owner, (uintptr_t)mapped.words, PAGE, 1);

    through_cpu_address.queue = long_queue_create(&owner);
    ck_assert_int_eq(exec_and_wait(through_cpu_address), 0);
    set(SECOND_CARD "/reset", "1");
    ck_assert_int_eq(event_error(&owner, event), EIO);
    ck_assert(holds_only(mapped.words, PAGE, 1));

    ck_assert_int_eq(munmap(mapped.words, PAGE), 0);
    ck_assert_int_eq(exec_and_wait(through_cpu_address), EFAULT);
    ck_assert_int_eq(exec_and_wait(fill_job(&owner, (uintptr_t)gate, PAGE, 2)), 0);
    ck_assert_uint_eq(gate->beats, 2);
}
END_TEST

/*
 * The image goes to a RAM disk and is loaded again at once. virtio-fs refuses to hibernate, so this
 * takes the guest's files away for good, and needs a boot of its own.
 */
START_TEST(the_system_can_hibernate)
{
    volatile struct gate *gate;
    struct client owner;
    uint32_t event = start_long_kernel(&owner, &gate);
    glob_t devices;

    allow_kernel_complaints();
    expect_kernel_message("hibernation exit");
    ck_assert_int_eq(system("/sbin/mkswap -q /dev/ram0 2>/dev/null && /sbin/swapon /dev/ram0"), 0);
    set("/sys/power/resume", "1:0");
    set("/sys/power/disk", "test_resume");

    /* Even the way to /sys leads through virtio-fs. */
    int unbind_file = open("/sys/bus/virtio/drivers/virtiofs/unbind", O_WRONLY);
    int state_file = open("/sys/power/state", O_WRONLY);
    ck_assert_int_eq(mlockall(MCL_CURRENT), 0);
    ck_assert_int_eq(glob("/sys/bus/virtio/drivers/virtiofs/virtio*", 0, NULL, &devices), 0);
    for (size_t i = 0; i < devices.gl_pathc; i++)
        ck_assert_int_gt(dprintf(unbind_file, "%s", strrchr(devices.gl_pathv[i], '/') + 1), 0);
    globfree(&devices);
    ck_assert_msg(dprintf(state_file, "disk") > 0, "%s", strerror(errno));

    /* Had the image only been made, and not loaded, the kernel would still be running. */
    ck_assert_int_eq(event_error(&owner, event), EIO);
    ck_assert_int_eq(exec_and_wait(fill_job(&owner, (uintptr_t)gate, PAGE, 2)), 0);
    assert_clients_are_well();
}
END_TEST

START_TEST(the_system_can_be_suspended)
{
    volatile struct gate *long_gate;
    struct client owner;
    uint32_t event = start_long_kernel(&owner, &long_gate);
    volatile struct gate *gate;
    uint32_t endless = start_kernel(&gate);
    struct job later = marker_job(&bystander);

    /* Far more than a ring holds, so that most wait in the scheduler. */
    for (int i = 0; i < 100; i++)
        submit(later);
    uint32_t last = submit(later);

    expect_kernel_message("PM: suspend exit");
    /* Nothing in this machine could wake it, so it comes back by itself once every device is off.
     */
    set("/sys/power/pm_test", "platform");
    set("/sys/power/state", "freeze");
    ck_assert_int_eq(fence_error(&victim, endless), EIO);
    ck_assert_int_eq(fence_error(&bystander, last), 0);
    await_beat(long_gate);
    gate_open(long_gate);
    ck_assert_int_eq(event_error(&owner, event), 0);
    assert_all_is_well();
}
END_TEST

void add_injected_tests(Suite *suite)
{
    TCase *group = add_group(suite, "injected");

    tcase_add_checked_fixture(group, open_clients, restore_timeouts);
    tcase_add_loop_test(group, a_harmless_fault_fails_no_job, 0, COUNT_OF(harmless));
    tcase_add_test(group, a_dma_error_fails_one_job);
    tcase_add_test(group, a_hung_engine_costs_its_job);
    tcase_add_test(group, crashed_firmware_is_reloaded);
    tcase_add_test(group, hung_firmware_is_reloaded);
    tcase_add_test(group, a_hung_card_is_reset);
    tcase_add_test(group, a_hung_card_is_reset_before_a_closed_file_is_freed);
    tcase_add_test(group, a_hung_card_is_reset_when_it_is_bound);
    tcase_add_loop_test(group, a_bus_error_costs_the_running_jobs, 0, 2);
    tcase_add_test(group, a_reset_loses_no_store_bind_or_scrub);
    tcase_add_test(group, a_reset_leaves_no_stale_entry_of_a_process);
    tcase_add_loop_test(group, a_card_can_leave_its_slot_under_load, 0, 2);
    tcase_add_test(group, a_card_sleeps_only_while_it_is_closed);

    /* Only that kernel's guest keeps its files through a suspend. */
    group = add_group(suite, "suspend");
    tcase_set_tags(group, "debug");
    tcase_add_checked_fixture(group, open_clients, restore_timeouts);
    tcase_add_test(group, the_system_can_be_suspended);

    group = add_group(suite, "hibernation");
    tcase_set_tags(group, "debug alone");
    tcase_add_checked_fixture(group, open_clients, NULL);
    tcase_add_test(group, the_system_can_hibernate);
}
