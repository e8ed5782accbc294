// SPDX-License-Identifier: MIT
/* What the driver tells of its clients: fdinfo, tracepoints, and `heddle smi`. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define TRACING "/sys/kernel/tracing/"

START_TEST(fdinfo_counts_a_files_own_memory)
{
    int dma_buf;

    handle_create(client, 3 * MIB, IN_VRAM);
    ck_assert_int_eq(
        drmPrimeHandleToFD(client->fd, handle_create(client, 2 * PAGE, IN_HOST), 0, &dma_buf), 0);
    assert_contains(fdinfo(client), "drm-driver:\theddle\n");
    assert_contains(fdinfo(client), "drm-resident-vram:\t3 MiB\n");
    assert_contains(fdinfo(client), "drm-shared-memory:\t8 KiB\n");
    /* With the 64 KiB of the client's arena. */
    assert_contains(fdinfo(client), "drm-total-memory:\t72 KiB\n");
}
END_TEST

START_TEST(fdinfo_counts_a_files_own_engine_time)
{
    volatile struct gate *gate;
    uint32_t fence = submit(gate_job(client, &gate));

    await_beat(gate);
    gate_open(gate);
    fence_wait(client, fence);
    uint64_t busy = usage(client, "drm-engine-compute:");
    ck_assert_uint_gt(busy, 0);
    ck_assert_uint_eq(usage(client, "drm-engine-copy-out:"), 0);

    /* The time stays with the file, and does not pass to the next owner of the queue's index. */
    queue_destroy(client, client->queue);
    struct client heir = client_open(0);
    ck_assert_uint_eq(usage(client, "drm-engine-compute:"), busy);
    ck_assert_uint_eq(usage(&heir, "drm-engine-compute:"), 0);
}
END_TEST

START_TEST(tracepoints_follow_a_job)
{
    static const char *const steps[] = {
        "heddle_bind:", "heddle_job_submit:", "heddle_job_run:", "heddle_job_done:", "error=-14"};

    set(TRACING "events/heddle/enable", "1");
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    ck_assert_int_eq(run(fill_job(client, buffer.address, 2 * PAGE, 0)), EFAULT);
    set(TRACING "events/heddle/enable", "0");

    const char *trace = get(TRACING "trace");
    assert_contains(trace, "heddle_irq:");
    for (int i = 0; i < COUNT_OF(steps); i++) {
        assert_contains(trace, steps[i]);
        trace = strstr(trace, steps[i]);
    }
}
END_TEST

START_TEST(moves_faults_and_preemptions_are_reported)
{
    static const char *const events[] = {
        "heddle_resume:", "heddle_preempt:", "size=3145728 to=host evict=0",
        "heddle_fault:",  "write=1",         "heddle_invalidate:"};
    struct buffer buffer = buffer_create(client, 3 * MIB, PRIVATE);
    uint32_t *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    go_long_running(client);
    set(TRACING "trace", "\n");
    set(TRACING "events/heddle/enable", "1");
    move_to_vram(client, &buffer);
    move_to_host(client, &buffer);
    ck_assert_int_eq(exec_and_wait(fill_job(client, (uintptr_t)page, PAGE, 0)), 0);
    munmap(page, PAGE);
    set(TRACING "events/heddle/enable", "0");

    const char *trace = get(TRACING "trace");
    for (int i = 0; i < COUNT_OF(events); i++) {
        assert_contains(trace, events[i]);
        trace = strstr(trace, events[i]);
    }
    assert_contains(fdinfo(client), "drm-total-vram:\t3 MiB\n");
    assert_contains(fdinfo(client), "drm-resident-vram:\t0\n");
    assert_contains(fdinfo(client), "heddle-moved-out-bytes:\t3145728\n");
    assert_contains(heddle("smi"), "      0.0       3.0         0       1        1  ");
}
END_TEST

START_TEST(smi_shows_a_client_whatever_its_name)
{
    prctl(PR_SET_NAME, "a\n\nstate:\t\033b");
    struct client odd = client_open(1);

    handle_create(&odd, 5 * MIB, IN_VRAM);
    const char *second_card = strstr(heddle("smi"), "accel1 at ");
    ck_assert_ptr_nonnull(second_card);
    assert_contains(second_card, "running, 4 compute units, 64 MiB of VRAM\n");
    assert_contains(second_card, " 5.0       0.1       0%       0%       0%  ");
    assert_contains(second_card, " a\\012\\012state:\\011\\033b\n");
}
END_TEST

void add_report_tests(Suite *suite)
{
    TCase *group = add_group(suite, "reports");

    tcase_add_test(group, fdinfo_counts_a_files_own_memory);
    tcase_add_test(group, fdinfo_counts_a_files_own_engine_time);
    tcase_add_test(group, tracepoints_follow_a_job);
    tcase_add_test(group, moves_faults_and_preemptions_are_reported);
    tcase_add_test(group, smi_shows_a_client_whatever_its_name);
}
