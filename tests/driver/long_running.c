// SPDX-License-Identifier: MIT
/* Long-running queues: their events, and their lack of a time limit. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"

#include <time.h>

static void use_long_queue(void)
{
    go_long_running(client);
}

START_TEST(a_failure_cancels_only_its_dependents)
{
    struct job sibling = marker_job(client), cousin = marker_job(client);
    struct job stranger = marker_job(client);
    volatile struct gate *gate;

    sibling.wait.handle = exec(gate_job(client, &gate));
    cousin.wait.handle = exec(sibling);
    cousin.queue = stranger.queue = long_queue_create(client);
    uint32_t cancelled = exec(cousin), spared = exec(stranger);

    await_beat(gate);
    ck_assert(event_is_pending(client, spared));
    gate_fail(gate);
    ck_assert_int_eq(event_error(client, sibling.wait.handle), EFAULT);
    ck_assert_int_eq(event_error(client, cousin.wait.handle), ECANCELED);
    ck_assert_int_eq(event_error(client, cancelled), ECANCELED);
    ck_assert_int_eq(event_error(client, spared), 0);
    /* An event keeps its error. */
    ck_assert_int_eq(exec_and_wait(sibling), ECANCELED);
}
END_TEST

START_TEST(an_event_stands_for_the_last_job_that_named_it)
{
    struct job next = marker_job(client);

    assert_errno(try_exec(fill_job(client, FREE_ADDRESS, 4, 0), NULL, DRM_HEDDLE_MAX_EVENT), 0);
    ck_assert_int_eq(event_error(client, DRM_HEDDLE_MAX_EVENT), EFAULT);
    assert_errno(try_exec(next, NULL, DRM_HEDDLE_MAX_EVENT), 0);
    ck_assert_int_eq(event_error(client, DRM_HEDDLE_MAX_EVENT), 0);
}
END_TEST

START_TEST(a_wait_ends_at_its_deadline)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    struct drm_heddle_event_wait args = {.event = exec(endless_job(client)),
                                         .deadline_ns = now.tv_sec * INT64_C(1000000000) +
                                                        now.tv_nsec + 50000000};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_EVENT_WAIT, &args), ETIME);
    clock_gettime(CLOCK_MONOTONIC, &now);
    ck_assert_int_ge(now.tv_sec * INT64_C(1000000000) + now.tv_nsec, args.deadline_ns);

    queue_destroy(client, client->queue);
    ck_assert_int_eq(event_error(client, args.event), ECANCELED);
}
END_TEST

START_TEST(more_jobs_than_a_ring_holds_run_in_order)
{
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    volatile struct gate *gate;
    uint32_t last = exec(gate_job(client, &gate));

    for (uint32_t i = 1; i <= 200; i++)
        last = exec_using(fill_job(client, buffer.address, PAGE, i), &buffer, 0);
    gate_open(gate);
    ck_assert_int_eq(event_error(client, last), 0);
    ck_assert(holds_only(buffer.words, PAGE, 200));
}
END_TEST

START_TEST(each_kind_of_queue_takes_only_its_own_jobs)
{
    struct job job = marker_job(client);

    assert_errno(try_submit(job), EINVAL);
    job.queue = queue_create(client);
    assert_errno(try_exec(job, NULL, 1), EINVAL);
}
END_TEST

START_TEST(only_an_ordinary_job_has_a_deadline)
{
    struct job ordinary = endless_job(client), long_running = ordinary;

    expect_kernel_message("past the deadline for dma-fences");
    set(SHARED_TIMEOUT, "100");
    ordinary.queue = queue_create(client);
    long_running.queue = long_queue_create(client);
    restore_timeouts();

    uint32_t event = exec(long_running);
    ck_assert_int_eq(run(ordinary), ETIMEDOUT);
    ck_assert_int_eq(run(ordinary), ETIMEDOUT);
    ck_assert(event_is_pending(client, event));
}
END_TEST

/* If it had to wait for the kernel, or for a preemption, the count of those would show it. */
START_TEST(a_buffer_is_freed_at_once_under_a_running_kernel)
{
    volatile struct gate *gate;
    uint32_t event = exec(gate_job(client, &gate));

    await_beat(gate);
    uint64_t before = card_info(client->fd).vram_free;
    uint32_t handle = handle_create(client, 4 * MIB, _i ? PRIVATE : IN_VRAM);
    unbind(client, bind_anywhere(client, handle, 4 * MIB, READ_WRITE), 4 * MIB);
    handle_close(client, handle);

    ck_assert_uint_eq(card_info(client->fd).vram_free, before);
    ck_assert_uint_eq(usage(client, "heddle-preemptions:"), 0);
    gate_open(gate);
    ck_assert_int_eq(event_error(client, event), 0);
}
END_TEST

void add_long_running_tests(Suite *suite)
{
    TCase *group = add_group(suite, "long_running");

    tcase_add_checked_fixture(group, use_long_queue, NULL);
    tcase_add_test(group, a_failure_cancels_only_its_dependents);
    tcase_add_test(group, an_event_stands_for_the_last_job_that_named_it);
    tcase_add_test(group, a_wait_ends_at_its_deadline);
    tcase_add_test(group, more_jobs_than_a_ring_holds_run_in_order);
    tcase_add_test(group, each_kind_of_queue_takes_only_its_own_jobs);
    tcase_add_test(group, only_an_ordinary_job_has_a_deadline);
    tcase_add_loop_test(group, a_buffer_is_freed_at_once_under_a_running_kernel, 0, 2);
}
