// SPDX-License-Identifier: MIT
/* Syncobjs, binary and timeline, and what a job's in-fences do to it. */
#include "tests/driver/fixture.h"

enum place {
    SAME_QUEUE,
    OTHER_QUEUE,
    OTHER_FILE,
    OTHER_CARD,
    PLACE_COUNT
};

/* A job that waits for a fence of the first client. */
static struct job dependent_job(uint32_t fence, enum place place)
{
    static struct client other;
    bool same_file = place == SAME_QUEUE || place == OTHER_QUEUE;

    if (!same_file)
        other = client_open(place == OTHER_CARD);

    struct job job = marker_job(same_file ? client : &other);
    job.wait.handle = same_file ? fence : fence_import(&other, fence_export(client, fence));
    if (place == OTHER_QUEUE)
        job.queue = queue_create(client);
    return job;
}

/* Gives a job that could run the time to do so. */
static void run_on_a_new_queue(struct client *owner)
{
    struct job job = marker_job(owner);
    job.queue = queue_create(owner);
    ck_assert_int_eq(run(job), 0);
}

START_TEST(a_job_waits_for_its_in_fence)
{
    volatile struct gate *gate;
    struct job job = dependent_job(submit(gate_job(client, &gate)), _i);
    uint32_t fence = submit(job);

    run_on_a_new_queue(job.client);
    ck_assert(fence_is_pending(job.client, fence));
    ck_assert_uint_eq(job.record->status, HEDDLE_STATUS_PENDING);
    gate_open(gate);
    ck_assert_int_eq(fence_error(job.client, fence), 0);
    ck_assert_uint_eq(job.record->status, HEDDLE_STATUS_OK);
}
END_TEST

START_TEST(an_in_fence_that_fails_later_cancels_only_its_dependents)
{
    volatile struct gate *gate;
    struct job child = dependent_job(submit(gate_job(client, &gate)), _i);
    struct job grandchild = marker_job(child.client), stranger = marker_job(child.client);

    grandchild.queue = stranger.queue = child.queue;
    grandchild.wait.handle = submit(child);
    uint32_t stranger_fence = submit(stranger);
    uint32_t grandchild_fence = submit(grandchild);
    await_beat(gate);
    gate_fail(gate);

    ck_assert_int_eq(fence_error(child.client, grandchild.wait.handle), ECANCELED);
    ck_assert_int_eq(fence_error(child.client, grandchild_fence), ECANCELED);
    ck_assert_int_eq(fence_error(child.client, stranger_fence), 0);
    ck_assert_uint_eq(child.record->status, HEDDLE_STATUS_PENDING);
    ck_assert_uint_eq(grandchild.record->status, HEDDLE_STATUS_PENDING);
}
END_TEST

static uint32_t failed_fence(void)
{
    uint32_t fence = submit(fill_job(client, FREE_ADDRESS, 4, 0));
    fence_wait(client, fence);
    return fence;
}

START_TEST(an_in_fence_that_has_failed_cancels_the_job)
{
    struct job job = dependent_job(failed_fence(), _i);

    ck_assert_int_eq(run(job), ECANCELED);
    ck_assert_uint_eq(job.record->status, HEDDLE_STATUS_PENDING);
}
END_TEST

START_TEST(a_cancelled_job_signals_in_its_turn)
{
    volatile struct gate *gate;
    struct job job = dependent_job(failed_fence(), SAME_QUEUE);

    submit(gate_job(client, &gate));
    uint32_t fence = submit(job);
    run_on_a_new_queue(client);
    ck_assert(fence_is_pending(client, fence));
    gate_open(gate);
    ck_assert_int_eq(fence_error(client, fence), ECANCELED);
}
END_TEST

START_TEST(a_later_success_does_not_hide_a_failed_in_fence)
{
    struct job job = marker_job(client);
    struct drm_heddle_sync waits[2] = {{.handle = failed_fence()}};
    struct drm_heddle_sync signals[] = {{.handle = syncobj_create(client)},
                                        {.handle = syncobj_create(client)}};
    struct drm_heddle_submit args = {
        .queue = queue_create(client),
        .size = job.size,
        .commands = job.commands,
        .waits = {(uintptr_t)waits, 2, sizeof(waits[0])},
        .signals = {(uintptr_t)signals, 2, sizeof(signals[0])},
    };

    waits[1].handle = submit(marker_job(client));
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_SUBMIT, &args), 0);
    ck_assert_int_eq(fence_error(client, signals[0].handle), ECANCELED);
    ck_assert_int_eq(fence_error(client, signals[1].handle), ECANCELED);
}
END_TEST

START_TEST(an_in_fence_must_exist_already)
{
    ck_assert_int_eq(try_submit(dependent_job(syncobj_create(client), SAME_QUEUE)), EINVAL);
}
END_TEST

START_TEST(a_job_may_wait_for_the_syncobj_that_it_signals)
{
    struct job job = dependent_job(submit(marker_job(client)), OTHER_QUEUE);

    job.signal = job.wait;
    ck_assert_int_eq(run(job), 0);
    ck_assert_uint_eq(job.record->status, HEDDLE_STATUS_OK);
}
END_TEST

static uint64_t timeline_value(uint32_t timeline)
{
    uint64_t value = 0;
    ck_assert_int_eq(drmSyncobjQuery(client->fd, &timeline, &value, 1), 0);
    return value;
}

static void timeline_wait(struct drm_heddle_sync sync)
{
    uint64_t point = sync.point;
    ck_assert_int_eq(
        drmSyncobjTimelineWait(client->fd, &sync.handle, &point, 1, INT64_MAX, 0, NULL), 0);
}

START_TEST(timeline_points_have_64_bits)
{
    const uint64_t far = (UINT64_C(1) << 32) + 1;
    uint32_t timeline = syncobj_create(client);
    volatile struct gate *gate;
    struct job first = marker_job(client), second = gate_job(client, &gate);
    struct job third = dependent_job(timeline, OTHER_QUEUE);

    first.signal = (struct drm_heddle_sync){.handle = timeline, .point = 1};
    second.signal = third.wait = (struct drm_heddle_sync){.handle = timeline, .point = far};
    third.signal = (struct drm_heddle_sync){.handle = timeline, .point = far + 1};
    submit(first);
    ck_assert_int_eq(try_submit(third), EINVAL);
    submit(second);
    submit(third);

    timeline_wait(first.signal);
    run_on_a_new_queue(client);
    ck_assert_uint_eq(timeline_value(timeline), 1);
    ck_assert_uint_eq(third.record->status, HEDDLE_STATUS_PENDING);
    gate_open(gate);
    timeline_wait(third.signal);
    ck_assert_uint_eq(timeline_value(timeline), far + 1);
    ck_assert_uint_eq(third.record->status, HEDDLE_STATUS_OK);
}
END_TEST

START_TEST(a_timeline_point_that_fails_cancels_the_job)
{
    volatile struct gate *gate;
    struct job failing = gate_job(client, &gate);

    failing.signal.point = 5;
    struct job job = dependent_job(submit(failing), _i);
    job.wait.point = 5;
    uint32_t fence = submit(job);
    gate_fail(gate);
    ck_assert_int_eq(fence_error(client, fence), ECANCELED);
}
END_TEST

START_TEST(a_point_signalled_by_the_host_can_be_waited_for)
{
    struct job job = dependent_job(syncobj_create(client), SAME_QUEUE);

    job.wait.point = 2;
    ck_assert_int_eq(drmSyncobjTimelineSignal(client->fd, &job.wait.handle, &(uint64_t){3}, 1), 0);
    ck_assert_int_eq(run(job), 0);
}
END_TEST

void add_fence_tests(Suite *suite)
{
    TCase *group = add_group(suite, "fences");

    tcase_add_loop_test(group, a_job_waits_for_its_in_fence, 0, PLACE_COUNT);
    tcase_add_loop_test(group, an_in_fence_that_fails_later_cancels_only_its_dependents, 0,
                        PLACE_COUNT);
    tcase_add_loop_test(group, an_in_fence_that_has_failed_cancels_the_job, 0, PLACE_COUNT);
    tcase_add_test(group, a_cancelled_job_signals_in_its_turn);
    tcase_add_test(group, a_later_success_does_not_hide_a_failed_in_fence);
    tcase_add_test(group, an_in_fence_must_exist_already);
    tcase_add_test(group, a_job_may_wait_for_the_syncobj_that_it_signals);
    tcase_add_test(group, timeline_points_have_64_bits);
    tcase_add_loop_test(group, a_timeline_point_that_fails_cancels_the_job, SAME_QUEUE, OTHER_FILE);
    tcase_add_test(group, a_point_signalled_by_the_host_can_be_waited_for);
}
