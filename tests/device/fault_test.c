// SPDX-License-Identifier: MIT
/* Recoverable page faults: the protocol, and replays. tests/isa tries every kind of instruction. */
#include "tests/device/embedded.h"

#include <unistd.h>

#define PAGE HEDDLE_PAGE_SIZE

static void enable_faults(void)
{
    ck_assert_int_eq(heddle_hw_faults_enable(&card, 0), 0);
}

static void resolve(uint64_t number, bool repaired)
{
    ck_assert_int_eq(heddle_hw_fault_resolve(&card, 0, number, repaired), 0);
}

/* Leaves queue 0 at its first fault, in a fill of one byte at STRAY_VA. */
static union heddle_packet start_faulting_fill(void)
{
    const union heddle_packet packet = fill_packet(STRAY_VA, 1, 42);

    enable_faults();
    submit(0, packet);
    wait_for_interrupt(HEDDLE_IRQ_JOB);
    ck_assert_uint_eq(take_fault(0).number, 1);
    return packet;
}

/* One that the processor does itself, one for the engine, and one for its crew as well. */
static const struct {
    uint64_t size, step;
} copies[] = {{3 * PAGE, PAGE}, {MIB, 16 * PAGE}, {20 * MIB, 2 * MIB}};

/* Both sides are mapped a step at a time, and a step is taken away again once it is done. */
START_TEST(a_copy_goes_on_where_it_faulted)
{
    const uint64_t size = copies[_i].size, step = copies[_i].step;
    const uint64_t from = STRAY_VA, to = STRAY_VA + 32 * MIB;
    uint64_t number = 0;

    for (size_t i = 0; i < size / 8; i++)
        ((uint64_t *)(guest_ram + INPUT))[i] = i + 1;
    enable_faults();
    submit(0, copy_packet(to + 8, from + 8, size - 8));
    for (uint64_t at = 0; at < size; at += step) {
        for (unsigned writes = 0; writes < 2; writes++) {
            const struct heddle_ring_fault fault = take_fault(0);
            const uint64_t side = writes ? to : from;

            ck_assert_uint_eq(fault.number, ++number);
            ck_assert_uint_eq(fault.address, side + (at ? at : 8));
            ck_assert_uint_eq(fault.status,
                              writes ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_READ_FAULT);
            if (at)
                unmap(side + at - step, step);
            map(side + at, (writes ? OUTPUT : INPUT) + at, step, READ_WRITE | HEDDLE_PTE_HOST);
            resolve(number, true);
        }
    }
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(ram_word(OUTPUT), 0);
    ck_assert(!memcmp(guest_ram + OUTPUT + 8, guest_ram + INPUT + 8, size - 8));
}
END_TEST

/* It moves its bytes down by a page, so a piece that was done twice would take the wrong ones. */
START_TEST(an_overlapping_copy_repeats_nothing)
{
    for (unsigned page = 0; page < 4; page++)
        memset(guest_ram + OUTPUT + page * PAGE, page, PAGE);
    map(STRAY_VA, OUTPUT, 3 * PAGE, READ_WRITE | HEDDLE_PTE_HOST);
    enable_faults();
    submit(0, copy_packet(STRAY_VA, STRAY_VA + PAGE, 3 * PAGE));
    ck_assert_uint_eq(take_fault(0).address, STRAY_VA + 3 * PAGE);
    map(STRAY_VA + 3 * PAGE, OUTPUT + 3 * PAGE, PAGE, READ_WRITE | HEDDLE_PTE_HOST);
    resolve(1, true);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
    for (unsigned page = 0; page < 3; page++)
        ck_assert_uint_eq(guest_ram[OUTPUT + page * PAGE], page + 1);
}
END_TEST

START_TEST(a_fill_keeps_its_pattern_over_a_read_only_page)
{
    union heddle_packet packet = fill_packet(STRAY_VA + PAGE - 3, 8, 0);

    packet.fill.pattern_size = 8;
    memcpy(packet.fill.pattern, "abcdefgh", 8);
    map(STRAY_VA, OUTPUT, PAGE, READ_WRITE | HEDDLE_PTE_HOST);
    map(STRAY_VA + PAGE, OUTPUT + PAGE, PAGE, HEDDLE_PTE_READ | HEDDLE_PTE_HOST);
    enable_faults();
    submit(0, packet);
    ck_assert_uint_eq(take_fault(0).status, HEDDLE_STATUS_WRITE_FAULT);
    unmap(STRAY_VA + PAGE, PAGE);
    map(STRAY_VA + PAGE, OUTPUT + PAGE, PAGE, READ_WRITE | HEDDLE_PTE_HOST);
    resolve(1, true);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
    ck_assert_mem_eq(guest_ram + OUTPUT + PAGE - 3, "abcdefgh", 8);
}
END_TEST

/* Both threads fault, on different pages. Each repair is made while the queue is suspended. */
START_TEST(a_launch_has_one_fault_at_a_time)
{
    const uint64_t pages = 32, items = pages * PAGE / 8;

    enable_faults();
    submit(0, launch_packet(KERNEL_SQUARES, items, 64, STRAY_VA, 3));
    for (uint64_t number = 1; number <= pages; number++) {
        const struct heddle_ring_fault fault = take_fault(0);
        const uint64_t offset = (fault.address - STRAY_VA) & -PAGE;

        ck_assert_uint_eq(fault.number, number);
        ck_assert_int_eq(heddle_hw_queue_suspend(&card, 0), 0);
        map(STRAY_VA + offset, OUTPUT + offset, PAGE, READ_WRITE | HEDDLE_PTE_HOST);
        resolve(number, true);
        ck_assert_int_eq(heddle_hw_queue_resume(&card, 0), 0);
    }
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
    for (uint64_t id = 0; id < items; id++)
        if (ram_word(OUTPUT + 8 * id) != 3 * id * id)
            ck_abort_msg("work-item %lu has the wrong sum", id);
}
END_TEST

static union heddle_packet stray_packet(bool is_launch)
{
    return is_launch ? launch_packet(KERNEL_STORE, 256, 64, STRAY_VA, 200)
                     : fill_packet(STRAY_VA, 1, 42);
}

START_TEST(a_failed_fault_gives_the_ordinary_record)
{
    const union heddle_packet ordinary = stray_packet(_i), failed = stray_packet(_i);

    ck_assert_uint_eq(run(ordinary), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(rings[0].shared->fault.number, 0);

    enable_faults();
    submit(0, failed);
    resolve(take_fault(0).number, false);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_WRITE_FAULT);

    struct heddle_record record = *record_of(failed);
    record.start_ns = record_of(ordinary)->start_ns;
    record.end_ns = record_of(ordinary)->end_ns;
    ck_assert_mem_eq(&record, record_of(ordinary), sizeof(record));
}
END_TEST

START_TEST(only_the_pending_fault_can_be_resolved)
{
    start_faulting_fill();
    resolve(1, true);
    ck_assert_uint_eq(take_fault(0).number, 2);
    resolve(1, false);
    ck_assert_int_eq(heddle_hw_fault_resolve(&card, 0, 3, false), -EIO);

    create_queue(1, 0);
    submit(1, fill_packet(VRAM_VA, MIB, 1));
    ck_assert_uint_eq(finish(1), HEDDLE_STATUS_OK);

    map(STRAY_VA, VRAM_DATA, PAGE, READ_WRITE);
    resolve(2, true);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
    resolve(2, false);
    ck_assert_uint_eq(vram[VRAM_DATA], 42);
}
END_TEST

START_TEST(an_answer_waits_for_the_resume)
{
    const union heddle_packet packet = start_faulting_fill();
    const enum heddle_status status = _i ? HEDDLE_STATUS_OK : HEDDLE_STATUS_WRITE_FAULT;

    ck_assert_int_eq(heddle_hw_queue_suspend(&card, 0), 0);
    map(STRAY_VA, VRAM_DATA, PAGE, READ_WRITE);
    forbid_memory(true);
    resolve(1, _i);
    usleep(10000);
    forbid_memory(false);
    ck_assert_int_eq(heddle_hw_queue_resume(&card, 0), 0);
    ck_assert_uint_eq(finish(0), status);
    ck_assert_uint_eq(record_of(packet)->status, status);
}
END_TEST

/* Each suspend races with the fault that the replay before it brings. */
START_TEST(a_suspend_neither_loses_nor_repeats_a_fault)
{
    start_faulting_fill();
    for (uint64_t number = 1; number < 200; number++) {
        resolve(number, true);
        ck_assert_int_eq(heddle_hw_queue_suspend(&card, 0), 0);
        ck_assert_int_eq(heddle_hw_queue_resume(&card, 0), 0);
        ck_assert_uint_eq(take_fault(0).number, number + 1);
    }
}
END_TEST

START_TEST(a_parked_command_can_be_aborted)
{
    start_faulting_fill();
    ck_assert_int_eq(heddle_hw_job_abort(&card, 0, 0), 0);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_ABORTED);
    submit(0, fill_packet(VRAM_VA, MIB, 1));
    resolve(1, false);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
}
END_TEST

/* The last case has failed the command, whose record is then still to be written. */
START_TEST(a_later_queue_inherits_nothing)
{
    start_faulting_fill();
    if (_i == 2) {
        ck_assert_int_eq(heddle_hw_queue_suspend(&card, 0), 0);
        resolve(1, false);
    }
    forbid_memory(true);
    ck_assert_int_eq(_i ? heddle_hw_queue_destroy(&card, 0) : heddle_hw_stop(&card), 0);
    forbid_memory(false);
    if (_i)
        create_queue(0, 1);
    else
        driver_restart();
    ck_assert_uint_eq(run(fill_packet(STRAY_VA, MIB, 1)), HEDDLE_STATUS_WRITE_FAULT);
    take_interrupt(HEDDLE_IRQ_JOB);
    start_faulting_fill();
}
END_TEST

START_TEST(other_failures_stay_fatal)
{
    union heddle_packet marker = marker_packet();

    enable_faults();
    marker.header.record = STRAY_VA;
    submit(0, marker);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_int_eq(heddle_ring_push(&rings[0], STRAY_VA, 16, 0), 0);
    ring_doorbell(0);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_READ_FAULT);

    map(STRAY_VA, GUEST_RAM_SIZE, PAGE, READ_WRITE | HEDDLE_PTE_HOST);
    submit(0, fill_packet(STRAY_VA, 1, 1));
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_DMA_ERROR);
    ck_assert_uint_eq(rings[0].shared->fault.number, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fault");
    TCase *tests = add_running_case(suite, "fault");

    tcase_add_loop_test(tests, a_copy_goes_on_where_it_faulted, 0, COUNT_OF(copies));
    tcase_add_test(tests, an_overlapping_copy_repeats_nothing);
    tcase_add_test(tests, a_fill_keeps_its_pattern_over_a_read_only_page);
    tcase_add_test(tests, a_launch_has_one_fault_at_a_time);
    tcase_add_loop_test(tests, a_failed_fault_gives_the_ordinary_record, 0, 2);
    tcase_add_test(tests, only_the_pending_fault_can_be_resolved);
    tcase_add_loop_test(tests, an_answer_waits_for_the_resume, 0, 2);
    tcase_add_test(tests, a_suspend_neither_loses_nor_repeats_a_fault);
    tcase_add_test(tests, a_parked_command_can_be_aborted);
    tcase_add_loop_test(tests, a_later_queue_inherits_nothing, 0, 3);
    tcase_add_test(tests, other_failures_stay_fatal);
    return suite;
}
