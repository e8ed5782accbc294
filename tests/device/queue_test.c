// SPDX-License-Identifier: MIT
/* Rings, the mailbox, arbitration between queues, and stopping a busy card. */
#include "tests/device/embedded.h"

#include <unistd.h>

/* Fills the same rows for ever, in a place that is the queue's own. */
static void start_endless_fill(unsigned queue, unsigned flags)
{
    union heddle_packet packet = fill_packet(VRAM_VA + queue * MIB, 1 << 14, 1);
    const uint64_t progress = reg_read(HEDDLE_REG_PROGRESS(queue));

    packet.header.flags = flags;
    packet.fill.size[1] = UINT64_C(1) << 48;
    submit(queue, packet);
    while (reg_read(HEDDLE_REG_PROGRESS(queue)) == progress)
        wait_for("the fill to start");
}

/* Gives all three engines endless work of the highest priority, on queues 1 to 3. */
static void load_every_engine(void)
{
    for (unsigned queue = 1; queue <= 3; queue++)
        create_queue(queue, 2);
    start_endless_fill(1, 0);
    start_endless_fill(2, HEDDLE_PACKET_COPY_OUT);
    start_endless_launch(3);
}

START_TEST(the_ring_wraps_around)
{
    const unsigned jobs = 5 * HEDDLE_RING_SLOTS + 3;

    for (unsigned next = 0, done = 0; done < jobs; done++) {
        for (; next < jobs && next - done < HEDDLE_RING_SLOTS; next++)
            submit(0, fill_packet(next % 7 ? RAM_VA + OUTPUT + next : STRAY_VA, 1, next));
        ck_assert_uint_eq(finish(0), done % 7 ? HEDDLE_STATUS_OK : HEDDLE_STATUS_WRITE_FAULT);
        ck_assert_uint_eq(guest_ram[OUTPUT + done], done % 7 ? (uint8_t)done : 0);
    }
}
END_TEST

START_TEST(failure_passes_along_dependencies)
{
    static const struct {
        uint64_t to, depends;
        enum heddle_status status;
    } jobs[] = {
        {STRAY_VA, 0, HEDDLE_STATUS_WRITE_FAULT},    {VRAM_VA + 1, 0, HEDDLE_STATUS_OK},
        {VRAM_VA + 2, 0x2, HEDDLE_STATUS_CANCELLED}, {VRAM_VA + 3, 0x2, HEDDLE_STATUS_OK},
        {VRAM_VA + 4, 0x3, HEDDLE_STATUS_CANCELLED},
    };

    for (unsigned i = 0; i < COUNT_OF(jobs); i++) {
        const union heddle_packet packet = fill_packet(jobs[i].to, 1, 0xff);
        push_job(0, &packet, 1, jobs[i].depends);
    }
    ring_doorbell(0);
    for (unsigned i = 0; i < COUNT_OF(jobs); i++)
        ck_assert_uint_eq(finish(0), jobs[i].status);
    ck_assert_uint_eq(vram_read(VRAM_DATA), 0xff00ff00);
}
END_TEST

START_TEST(an_impossible_counter_is_ignored)
{
    create_queue(1, 2);
    WRITE_ONCE(rings[1].shared->submitted, HEDDLE_RING_SLOTS + 1);
    ring_doorbell(1);
    ring_doorbell(HEDDLE_MAX_QUEUES - 1);
    ck_assert_uint_eq(run(marker_packet()), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(READ_ONCE(rings[1].shared->completed), 0);

    submit(1, marker_packet());
    ck_assert_uint_eq(finish(1), HEDDLE_STATUS_OK);
}
END_TEST

static const struct {
    uint64_t command, arguments[HEDDLE_MBOX_ARGS], result;
} requests[] = {
    {HEDDLE_MBOX_QUEUE_CREATE, {1, INPUT, 0, 2}, HEDDLE_MBOX_OK},
    {0, {0}, HEDDLE_MBOX_BAD_COMMAND},
    {HEDDLE_MBOX_QUEUE_DESTROY | UINT64_C(1) << 32, {0}, HEDDLE_MBOX_BAD_COMMAND},
    {HEDDLE_MBOX_QUEUE_CREATE, {0, INPUT, 0, 0}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_QUEUE_CREATE, {HEDDLE_MAX_QUEUES, INPUT, 0, 0}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_QUEUE_CREATE, {1, INPUT + 4, 0, 0}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_QUEUE_CREATE, {1, INPUT + 2048, 0, 0}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_QUEUE_CREATE, {1, GUEST_RAM_SIZE, 0, 0}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_QUEUE_CREATE, {1, INPUT, 8, 0}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_QUEUE_CREATE, {1, INPUT, VRAM_SIZE, 0}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_QUEUE_CREATE, {1, INPUT, 0, HEDDLE_PRIORITY_COUNT}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_QUEUE_DESTROY, {1}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_QUEUE_DESTROY, {UINT64_MAX}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_JOB_ABORT, {1, 0}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_JOB_ABORT, {0, 0}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_JOB_ABORT, {0, 1}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_QUEUE_SUSPEND, {1}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_QUEUE_RESUME, {1}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_QUEUE_RESUME, {0}, HEDDLE_MBOX_OK},
    {HEDDLE_MBOX_FAULTS_ENABLE, {1}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_FAULT_RESOLVE, {1, 1}, HEDDLE_MBOX_BAD_QUEUE},
    {HEDDLE_MBOX_FAULT_RESOLVE, {0, 0}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_FAULT_RESOLVE, {0, 1}, HEDDLE_MBOX_BAD_ARGUMENT},
    {HEDDLE_MBOX_FAULT_RESOLVE + 1, {0}, HEDDLE_MBOX_BAD_COMMAND},
};

START_TEST(the_mailbox_checks_requests)
{
    ck_assert_uint_eq(call_mailbox(requests[_i].command, requests[_i].arguments),
                      requests[_i].result);
    ck_assert_uint_eq(run(marker_packet()), HEDDLE_STATUS_OK);
}
END_TEST

START_TEST(an_abort_ends_one_job)
{
    load_every_engine();
    for (unsigned queue = 1; queue <= 3; queue++) {
        submit(queue, marker_packet());
        ck_assert_int_eq(heddle_hw_job_abort(&card, queue, 0), 0);
        ck_assert_uint_ge(READ_ONCE(rings[queue].shared->completed), 1);
        ck_assert_int_eq(heddle_hw_job_abort(&card, queue, 0), 0);
        ck_assert_uint_eq(finish(queue), HEDDLE_STATUS_ABORTED);
        ck_assert_uint_eq(finish(queue), HEDDLE_STATUS_OK);
    }
    check_that_a_launch_works();
}
END_TEST

START_TEST(a_job_can_be_aborted_before_it_starts)
{
    const union heddle_packet packet = fill_packet(VRAM_VA, 1, 1);

    push_job(0, &packet, 1, 0);
    ck_assert_int_eq(heddle_hw_job_abort(&card, 0, 0), 0);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_ABORTED);
    ck_assert_uint_eq(vram_read(VRAM_DATA), 0);
}
END_TEST

START_TEST(a_destroyed_queue_leaves_no_trace)
{
    const union heddle_packet packet = start_endless_launch(0);

    submit(0, marker_packet());
    ck_assert_int_eq(heddle_hw_queue_destroy(&card, 0), 0);
    ck_assert_int_eq(open_dma_windows(), 0);
    ck_assert_uint_eq(rings[0].shared->completed, 0);
    ck_assert_uint_eq(record_of(packet)->status, HEDDLE_STATUS_PENDING);

    create_queue(0, 0);
    check_that_a_launch_works();
}
END_TEST

START_TEST(every_queue_can_be_busy_at_once)
{
    const unsigned queues = HEDDLE_MAX_QUEUES;

    for (unsigned queue = 1; queue < queues; queue++)
        create_queue(queue, queue % HEDDLE_PRIORITY_COUNT);
    for (unsigned queue = 0; queue < queues; queue++)
        submit(queue, launch_packet(KERNEL_MEET, 1, 1, VRAM_VA, queues));
    for (unsigned queue = 0; queue < queues; queue++)
        ck_assert_uint_eq(finish(queue), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(vram_read(VRAM_DATA), queues);
}
END_TEST

START_TEST(endless_work_shuts_no_queue_out)
{
    union heddle_packet out = fill_packet(VRAM_VA, MIB, 2);

    load_every_engine();
    create_queue(4, 0);
    out.header.flags = HEDDLE_PACKET_COPY_OUT;
    submit(4, fill_packet(VRAM_VA, MIB, 1));
    submit(4, out);
    submit(4, launch_packet(KERNEL_SQUARES, 256, 32, VRAM_VA, 1));
    for (unsigned i = 0; i < 3; i++)
        ck_assert_uint_eq(finish(4), HEDDLE_STATUS_OK);
}
END_TEST

START_TEST(higher_priorities_go_first)
{
    union heddle_packet markers[HEDDLE_PRIORITY_COUNT];

    for (unsigned priority = 0; priority < HEDDLE_PRIORITY_COUNT; priority++) {
        create_queue(1 + priority, priority);
        markers[priority] = marker_packet();
    }
    /* The firmware stands still in a request until all the doorbells have rung. */
    dma_held = true;
    reg_write(HEDDLE_REG_MBOX_ARG(0), 9);
    reg_write(HEDDLE_REG_MBOX_ARG(1), ring_address(9));
    reg_write(HEDDLE_REG_MBOX_REQUEST, 1234);
    while (!dma_waiting)
        wait_for("the firmware");
    for (unsigned priority = 0; priority < HEDDLE_PRIORITY_COUNT; priority++)
        submit(1 + priority, markers[priority]);
    dma_held = false;

    for (unsigned priority = 0; priority < HEDDLE_PRIORITY_COUNT; priority++)
        ck_assert_uint_eq(finish(1 + priority), HEDDLE_STATUS_OK);
    ck_assert_uint_lt(record_of(markers[2])->start_ns, record_of(markers[1])->start_ns);
    ck_assert_uint_lt(record_of(markers[1])->start_ns, record_of(markers[0])->start_ns);
}
END_TEST

/* The shares are 16 to 1; the margin is for a host that is busy with other things. */
START_TEST(higher_priorities_get_more_of_an_engine)
{
    create_queue(1, 2);
    create_queue(2, 0);
    start_endless_fill(1, 0);
    start_endless_fill(2, 0);

    const uint64_t high = reg_read(HEDDLE_REG_PROGRESS(1)), low = reg_read(HEDDLE_REG_PROGRESS(2));
    while (reg_read(HEDDLE_REG_PROGRESS(2)) < low + 40)
        wait_for("the low priority's turns");
    ck_assert_uint_gt(reg_read(HEDDLE_REG_PROGRESS(1)) - high, 2 * 40);
}
END_TEST

/* A copy engine has one thread, so each of the two is waiting while the other runs. */
START_TEST(a_queue_has_a_heartbeat_while_it_waits_for_its_turn)
{
    create_queue(1, 2);
    create_queue(2, 0);
    start_endless_fill(1, 0);
    start_endless_fill(2, 0);

    const uint64_t idle = reg_read(HEDDLE_REG_HEARTBEAT(0));
    const uint64_t beats = reg_read(HEDDLE_REG_HEARTBEAT(2));
    const uint64_t chunks = reg_read(HEDDLE_REG_PROGRESS(1));
    while (reg_read(HEDDLE_REG_PROGRESS(1)) <= chunks + 100)
        wait_for("the high priority's turns");
    ck_assert_uint_ge(reg_read(HEDDLE_REG_HEARTBEAT(2)) - beats, 100);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_HEARTBEAT(0)), idle);
}
END_TEST

START_TEST(a_busy_card_stops_and_starts_again)
{
    for (unsigned round = 0; round < 10; round++) {
        load_every_engine();
        if (_i)
            card_reset();
        else
            reg_write(HEDDLE_REG_CP_CONTROL, HEDDLE_CP_STOP);
        wait_for_state(HEDDLE_FW_STOPPED);
        ck_assert_int_eq(open_dma_windows(), 0);

        /* The page tables and kernels are not written again. A survivor would spoil the results. */
        vram_write(VRAM_DATA + MIB, 0);
        driver_restart();
        check_that_a_launch_works();
        ck_assert_uint_eq(vram_read(VRAM_DATA + MIB), 0);
    }
}
END_TEST

START_TEST(a_reset_may_come_amid_a_stream_of_jobs)
{
    for (unsigned round = 0; round < 40; round++) {
        for (unsigned job = 0; job <= round; job++)
            submit(0, job % 2 ? fill_packet(VRAM_VA, 1 << 16, 1)
                              : launch_packet(KERNEL_EMPTY, 256, 32, 0, 0));
        usleep(10 * round);
        card_reset();
        driver_restart();
    }
    check_that_a_launch_works();
}
END_TEST

START_TEST(a_stop_waits_for_an_access_in_progress)
{
    start_endless_launch(0);
    dma_held = true;
    while (!dma_waiting)
        wait_for("the kernel's next access");
    card_reset();
    reg_write(HEDDLE_REG_CP_CONTROL, HEDDLE_CP_RUN);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_FW_STATE), HEDDLE_FW_STOPPING);
    dma_held = false;
    wait_for_state(HEDDLE_FW_STOPPED);
}
END_TEST

START_TEST(an_idle_card_sleeps)
{
    uint64_t used;

    check_that_a_launch_works();
    ck_assert_uint_eq(run(fill_packet(VRAM_VA, MIB, 1)), HEDDLE_STATUS_OK);
    for (unsigned attempt = 0;; attempt++) {
        ck_assert_msg(attempt < 100, "the card's threads keep running");
        used = card_cpu_ns();
        usleep(200000);
        if (card_cpu_ns() == used)
            break;
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("queue");
    TCase *tests = add_running_case(suite, "queue");

    tcase_add_test(tests, the_ring_wraps_around);
    tcase_add_test(tests, failure_passes_along_dependencies);
    tcase_add_test(tests, an_impossible_counter_is_ignored);
    tcase_add_loop_test(tests, the_mailbox_checks_requests, 0, COUNT_OF(requests));
    tcase_add_test(tests, an_abort_ends_one_job);
    tcase_add_test(tests, a_job_can_be_aborted_before_it_starts);
    tcase_add_test(tests, a_destroyed_queue_leaves_no_trace);
    tcase_add_test(tests, every_queue_can_be_busy_at_once);
    tcase_add_test(tests, endless_work_shuts_no_queue_out);
    tcase_add_test(tests, higher_priorities_go_first);
    tcase_add_test(tests, higher_priorities_get_more_of_an_engine);
    tcase_add_test(tests, a_queue_has_a_heartbeat_while_it_waits_for_its_turn);
    tcase_add_loop_test(tests, a_busy_card_stops_and_starts_again, 0, 2);
    tcase_add_test(tests, a_reset_may_come_amid_a_stream_of_jobs);
    tcase_add_test(tests, a_stop_waits_for_an_access_in_progress);
    tcase_add_test(tests, an_idle_card_sleeps);
    return suite;
}
