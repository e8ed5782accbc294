// SPDX-License-Identifier: MIT
/* Queues: their order, their limits and their end. */
#include "tests/driver/fixture.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

static int try_queue_create(int fd, uint32_t priority)
{
    struct drm_heddle_queue_create args = {.priority = priority};
    return try_ioctl(fd, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &args);
}

/* Each job passes a word on, so one that runs early or never breaks the chain. */
START_TEST(jobs_run_in_order_for_several_laps_of_the_ring)
{
    const unsigned count = 200;
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    volatile struct gate *gate;
    uint32_t last = submit(gate_job(client, &gate));

    buffer.words[0] = 77;
    for (unsigned i = 0; i < count; i++) {
        last = submit(copy_job(client, buffer.address + 4 * i + 4, buffer.address + 4 * i, 4));
        if (i == count / 2)
            gate_open(gate);
    }
    ck_assert_int_eq(fence_error(client, last), 0);
    ck_assert(holds_only(buffer.words, 4 * (count + 1), 77));
}
END_TEST

START_TEST(a_busy_queue_does_not_hold_up_another)
{
    volatile struct gate *stuck, *brief;
    uint32_t stuck_fence = submit(gate_job(client, &stuck));
    struct job job = gate_job(client, &brief);

    await_beat(stuck);
    gate_open(brief);
    job.queue = queue_create(client);
    ck_assert_int_eq(run(job), 0);
    ck_assert_uint_eq(brief->passed, 1);
    ck_assert(fence_is_pending(client, stuck_fence));
}
END_TEST

START_TEST(high_priority_needs_a_capability)
{
    ck_assert_int_eq(try_queue_create(client->fd, DRM_HEDDLE_PRIORITY_HIGH), 0);
    become_nobody();
    ck_assert_int_eq(try_queue_create(client->fd, DRM_HEDDLE_PRIORITY_HIGH), EACCES);
    ck_assert_int_eq(try_queue_create(client->fd, DRM_HEDDLE_PRIORITY_LOW), 0);
    assert_works(client);
}
END_TEST

static int take_all_queues(int fd)
{
    int count = 0, error;

    while (!(error = try_queue_create(fd, DRM_HEDDLE_PRIORITY_NORMAL)))
        count++;
    ck_assert_int_eq(error, ENOSPC);
    return count;
}

START_TEST(files_and_cards_run_out_of_queues)
{
    ck_assert_int_eq(take_all_queues(client->fd), 31);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(take_all_queues(open("/dev/accel/accel0", O_RDWR)), 32);

    int latecomer = open("/dev/accel/accel0", O_RDWR);
    ck_assert_int_eq(take_all_queues(latecomer), 0);
    queue_destroy(client, 7);
    ck_assert_int_eq(take_all_queues(latecomer), 1);
    assert_works(client);
}
END_TEST

START_TEST(a_queue_holds_a_limited_number_of_jobs)
{
    volatile struct gate *gate;
    struct job blocker = gate_job(client, &gate);
    struct job job = marker_job(client);
    int count = 1, error;

    submit(blocker);
    while (!(error = try_submit(job)))
        count++;
    ck_assert_int_eq(error, EBUSY);
    ck_assert_int_eq(count, 32768);
}
END_TEST

START_TEST(destroying_a_queue_cancels_its_jobs)
{
    volatile struct gate *gate;
    uint32_t running = submit(gate_job(client, &gate));
    struct job job = marker_job(client);
    uint32_t on_the_ring = submit(job), waiting_for_room = 0;

    for (int i = 0; i < 70; i++)
        waiting_for_room = submit(job);
    await_beat(gate);
    queue_destroy(client, client->queue);

    ck_assert(!fence_is_pending(client, waiting_for_room));
    ck_assert_int_eq(fence_error(client, running), ECANCELED);
    ck_assert_int_eq(fence_error(client, on_the_ring), ECANCELED);
    ck_assert_int_eq(fence_error(client, waiting_for_room), ECANCELED);
    ck_assert_uint_eq(job.record->status, HEDDLE_STATUS_PENDING);
    ck_assert_int_eq(try_submit(job), ENOENT);
}
END_TEST

START_TEST(destroying_a_queue_does_not_wait_for_in_fences)
{
    volatile struct gate *gate;
    struct job job = marker_job(client);

    job.wait.handle = submit(gate_job(client, &gate));
    job.queue = queue_create(client);
    uint32_t fence = submit(job);
    await_beat(gate);
    queue_destroy(client, job.queue);
    ck_assert_int_eq(fence_error(client, fence), ECANCELED);

    gate_open(gate);
    ck_assert_int_eq(fence_error(client, job.wait.handle), 0);
}
END_TEST

static void *submit_until_refused(void *job)
{
    int error;

    do
        error = try_submit(*(struct job *)job);
    while (error == 0 || error == EBUSY);
    return (void *)(intptr_t)error;
}

START_TEST(a_queue_can_be_destroyed_while_threads_submit)
{
    for (int round = 0; round < 10; round++) {
        struct job job = marker_job(client);
        pthread_t threads[2];
        void *error;

        job.queue = queue_create(client);
        job.signal.handle = syncobj_create(client);
        for (int i = 0; i < COUNT_OF(threads); i++)
            ck_assert_int_eq(pthread_create(&threads[i], NULL, submit_until_refused, &job), 0);
        while (job.record->status == HEDDLE_STATUS_PENDING)
            usleep(1000);

        queue_destroy(client, job.queue);
        for (int i = 0; i < COUNT_OF(threads); i++) {
            pthread_join(threads[i], &error);
            ck_assert_int_eq((intptr_t)error, ENOENT);
        }
        ck_assert(!fence_is_pending(client, job.signal.handle));
    }
}
END_TEST

void add_queue_tests(Suite *suite)
{
    TCase *group = add_group(suite, "queues");

    tcase_add_test(group, jobs_run_in_order_for_several_laps_of_the_ring);
    tcase_add_test(group, a_busy_queue_does_not_hold_up_another);
    tcase_add_test(group, high_priority_needs_a_capability);
    tcase_add_test(group, files_and_cards_run_out_of_queues);
    tcase_add_test(group, a_queue_holds_a_limited_number_of_jobs);
    tcase_add_test(group, destroying_a_queue_cancels_its_jobs);
    tcase_add_test(group, destroying_a_queue_does_not_wait_for_in_fences);
    tcase_add_test(group, a_queue_can_be_destroyed_while_threads_submit);
}
