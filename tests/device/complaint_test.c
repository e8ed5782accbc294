// SPDX-License-Identifier: MIT
/* What the card says about a driver's mistakes. Those of the bus are in tests/qtest. */
#include "tests/device/embedded.h"
#include "uapi/heddle_faults.h"

#define PAGE HEDDLE_PAGE_SIZE

static const struct {
    uint32_t reg;
    uint64_t value;
    const char *sentence;
} writes[] = {
    {0x7f000, 5, "a write of 0x5 to offset 0x7f000 was ignored: no register is there"},
    {HEDDLE_REG_CP_ENTRY + 4, 5, "offset 0x10c was ignored: registers lie at multiples of 8"},
    {HEDDLE_REG_FW_STATE, 0, "offset 0x110 was ignored: FW_STATE is read-only"},
    {HEDDLE_REG_HEARTBEAT(127), 0, "HEARTBEAT is read-only"},
    {HEDDLE_REG_CP_CONTROL, 2, "0x2 to CP_CONTROL was ignored: it takes 0 to stop or 1 to run"},
    {HEDDLE_REG_CP_CONTROL, HEDDLE_CP_RUN, "CP_RUN was ignored: FW_STATE is READY"},
    {HEDDLE_REG_SRAM + 8, 0, "SRAM offset 0x8 was ignored: FW_STATE is READY"},
    {HEDDLE_REG_DOORBELL(128), 1, "queue 128 was rung, but queues are 0 to 127"},
    {HEDDLE_REG_DOORBELL(100), 1, "queue 100 was rung, but that queue does not exist"},
    {HEDDLE_REG_SCRUB_SIZE, 8, "0x8 bytes at offset 0x0 was refused: both must be multiples"},
    {HEDDLE_REG_SCRUB_SIZE, 0, "the size must be 4 KiB to 64 MiB"},
    {HEDDLE_REG_MOVE_COUNT, 129, "129 entries at MOVE_LIST 0x0 was refused: MOVE_COUNT must be"},
};

START_TEST(registers)
{
    for (unsigned i = 0; i < COUNT_OF(writes); i++) {
        reg_write(writes[i].reg, writes[i].value);
        expect_complaint(writes[i].sentence);
    }
    reg_read(0x7f000);
    expect_complaint("a read of offset 0x7f000 gave zero: no register is there");
    reg_read(HEDDLE_REG_DOORBELL(0));
    expect_complaint("DOORBELL is write-only");
    reg_write(HEDDLE_REG_MMU_FLUSH, reg_read(HEDDLE_REG_MMU_FLUSHED));
    expect_complaint("which MMU_FLUSHED shows already");
    ck_assert_int_eq(heddle_hw_scrub(&card, VRAM_SIZE, PAGE), -EIO);
    expect_complaint("at offset 0x10000000 was refused: it must end within VRAM_SIZE");

    dma_held = true;
    reg_write(HEDDLE_REG_SCRUB_OFFSET, VRAM_DATA);
    reg_write(HEDDLE_REG_SCRUB_SIZE, PAGE);
    reg_write(HEDDLE_REG_SCRUB_SIZE, PAGE);
    expect_complaint("the scrubber is busy");
    dma_held = false;
}
END_TEST

START_TEST(a_stopped_card)
{
    ck_assert_int_eq(heddle_hw_stop(&card), 0);
    ring_doorbell(0);
    expect_complaint("queue 0 was rung, but FW_STATE is STOPPED");
    reg_write(HEDDLE_REG_MBOX_REQUEST, 0x77);
    expect_complaint("request 0x77 will get no reply: FW_STATE is STOPPED");
    reg_write(HEDDLE_REG_CP_ENTRY, HEDDLE_REG_SRAM);
    reg_write(HEDDLE_REG_CP_CONTROL, HEDDLE_CP_RUN);
    expect_complaint("cannot start at CP_ENTRY 0x80000: code must be at a multiple of 4 in SRAM");
}
END_TEST

static const struct {
    uint64_t command, arguments[HEDDLE_MBOX_ARGS];
    const char *sentence;
} requests[] = {
    {99, {0}, "MBOX_COMMAND 99 was refused: commands are 1 to 7"},
    {HEDDLE_MBOX_QUEUE_CREATE, {0}, "QUEUE_CREATE was refused: argument 0 is 0, but that queue ex"},
    {HEDDLE_MBOX_QUEUE_DESTROY, {-1}, "is 18446744073709551615, but queues are 0 to 127"},
    {HEDDLE_MBOX_QUEUE_RESUME, {2}, "RESUME was refused: argument 0 is 2, but that queue does not"},
    {HEDDLE_MBOX_QUEUE_CREATE, {2, 0xabc8}, "argument 1 is 0xabc8, but a ring must start at"},
    {HEDDLE_MBOX_QUEUE_CREATE, {2, GUEST_RAM_SIZE}, "is 0x4000000, but DMA cannot read a ring"},
    {HEDDLE_MBOX_QUEUE_CREATE, {2, INPUT, 8}, "argument 2 is 0x8, but the root table must be"},
    {HEDDLE_MBOX_QUEUE_CREATE, {2, INPUT, 0, 3}, "argument 3 is 0x3, but priorities are 0 to 2"},
    {HEDDLE_MBOX_JOB_ABORT, {0, 0}, "is 0, but queue 0 has completed 0 jobs, and has no other"},
    {HEDDLE_MBOX_JOB_ABORT, {0, 5}, "is 5, but queue 0 has completed 0 jobs, and only the next"},
    {HEDDLE_MBOX_JOB_ABORT, {1}, "JOB_ABORT was refused: queue 1 is suspended"},
    {HEDDLE_MBOX_FAULT_RESOLVE, {0, 1}, "is 1, but faults count from 1, and queue 0 has had 0"},
    {HEDDLE_MBOX_FAULT_RESOLVE, {0, 1, 2}, "argument 2 is 2, but must be 0 to replay or 1 to fail"},
};

START_TEST(refused_requests)
{
    create_queue(1, 0);
    ck_assert_int_eq(heddle_hw_queue_suspend(&card, 1), 0);
    for (unsigned i = 0; i < COUNT_OF(requests); i++) {
        ck_assert_uint_ne(call_mailbox(requests[i].command, requests[i].arguments), HEDDLE_MBOX_OK);
        expect_complaint(requests[i].sentence);
    }
}
END_TEST

/* The firmware stands still in a request, for that reads the ring. */
START_TEST(a_request_out_of_turn)
{
    dma_held = true;
    reg_write(HEDDLE_REG_MBOX_ARG(0), 1);
    reg_write(HEDDLE_REG_MBOX_REQUEST, _i ? 0x10 : card.request);
    if (_i)
        reg_write(HEDDLE_REG_MBOX_REQUEST, 0x11);
    expect_complaint(_i ? "request 0x11 was made while 0x10 was pending"
                        : "which MBOX_REPLY shows already; each request needs a new value");
    dma_held = false;
}
END_TEST

START_TEST(bad_rings)
{
    static const struct {
        struct heddle_ring_slot slot;
        const char *sentence;
    } jobs[] = {
        {{.commands = 4}, "job 0 of queue 0 failed for its ring slot (commands 0x4, size 0x0, pad"},
        {{.size = 2 * MIB}, "size 0x200000, pad 0x0): size must be at most 1 MiB"},
        {{.pad = 1}, "pad must be zero"},
    };

    for (unsigned i = 0; i < COUNT_OF(jobs); i++) {
        rings[0].shared->slots[i] = jobs[i].slot;
        WRITE_ONCE(rings[0].shared->submitted, i + 1);
        ring_doorbell(0);
        expect_complaint(jobs[i].sentence);
        wait_for_interrupt(HEDDLE_IRQ_JOB);
    }
    create_queue(1, 0);
    WRITE_ONCE(rings[1].shared->submitted, 65);
    ring_doorbell(1);
    expect_complaint(
        "queue 1 has submitted = 65, which is ignored: with completed = 0, it must be 0 to 64");
}
END_TEST

#define TABLE(level) (32 * MIB + (level) * PAGE)

static const struct {
    uint64_t level, entry;
    const char *sentence;
} entries[] = {
    {0, 0x27,
     "the level 0 page-table entry for address 0x1000, at VRAM offset 0x2000008, is 0x27: bits 5 "
     "to 11 must be zero"},
    {0, 0x1, "is 0x1: a page needs at least one of the rights"},
    {0, VRAM_SIZE | 0x7, "is 0x10000007: without HOST (bit 4), its address must be an offset"},
    {1, PAGE | 0x7, "is 0x1007: its rights (bits 1 to 3) make it a page, which must be aligned"},
    {1, 0x11, "is 0x11: it names a table and has HOST"},
    {2, VRAM_SIZE | 0x1, "is 0x10000001: without HOST"},
    {2, 0x7,
     "level 2 page-table entry for address 0x1000, at VRAM offset 0x2002000, is 0x7: it has "
     "rights"},
};

START_TEST(malformed_page_tables)
{
    vram_write(root_table(), TABLE(2) | HEDDLE_PTE_VALID);
    for (unsigned i = 0; i < COUNT_OF(entries); i++) {
        vram_write(TABLE(2), TABLE(1) | HEDDLE_PTE_VALID);
        vram_write(TABLE(1), TABLE(0) | HEDDLE_PTE_VALID);
        vram_write(TABLE(entries[i].level) + (entries[i].level ? 0 : 8), entries[i].entry);
        ck_assert_uint_eq(run(fill_packet(PAGE, 1, 1)), HEDDLE_STATUS_WRITE_FAULT);
        expect_complaint(entries[i].sentence);
    }
}
END_TEST

START_TEST(refused_moves)
{
    static const struct {
        struct heddle_move move;
        const char *sentence;
    } moves[] = {
        {{1, 2, 3, 4},
         "entry 1 (VRAM offset 0x1, bus address 0x2, size 0x3, flags 0x4): the only flag"},
        {{0, 8, PAGE, 0}, "whole pages of 4 KiB on both sides"},
        {{VRAM_SIZE, 0, PAGE, 0}, "it must end within VRAM_SIZE"},
        {{0, -PAGE, 2 * PAGE, 0}, "must not wrap around"},
        {{0, 0, HEDDLE_MOVE_MAX_SIZE, 0}, "a whole list may move at most 64 MiB"},
    };
    struct heddle_move list[2] = {{VRAM_DATA, INPUT, PAGE, 0}};

    for (unsigned i = 0; i < COUNT_OF(moves); i++) {
        list[1] = moves[i].move;
        ck_assert_int_eq(heddle_hw_move(&card, place_moves(list, 2), 2), -EIO);
        expect_complaint(moves[i].sentence);
    }
    ck_assert_int_eq(heddle_hw_move(&card, PAGE - 8, 1), -EIO);
    expect_complaint(
        "MOVE_LIST 0xff8 was refused: the list must start at a multiple of 8, and lie");

    dma_held = true;
    reg_write(HEDDLE_REG_MOVE_LIST, place_moves(list, 1));
    reg_write(HEDDLE_REG_MOVE_COUNT, 1);
    reg_write(HEDDLE_REG_MOVE_COUNT, 1);
    expect_complaint("the mover is busy");
    dma_held = false;
}
END_TEST

START_TEST(users_faults_are_not_the_drivers)
{
    union heddle_packet malformed = fill_packet(VRAM_VA, 1, 1);

    malformed.header.flags = 0x80;
    ck_assert_uint_eq(run(malformed), HEDDLE_STATUS_BAD_PACKET);
    ck_assert_uint_eq(run(fill_packet(STRAY_VA, 1, 1)), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(run(fill_packet(CODE_VA, 1, 1)), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(run(launch_packet(KERNEL_LOAD, 1, 1, INT64_MAX - 7, 0)),
                      HEDDLE_STATUS_READ_FAULT);
    ck_assert_uint_eq(run(launch_packet(KERNEL_TRAP, 1, 1, 0, 0)), HEDDLE_STATUS_TRAP);
    ck_assert_int_eq(heddle_hw_job_abort(&card, 0, 0), 0);
    start_endless_launch(0);
    card_reset();
    driver_restart();
    expect_no_complaint();
}
END_TEST

/* A driver gives up on one request, and tries another. */
START_TEST(injected_faults_are_not_the_drivers)
{
    card_inject(_i ? HEDDLE_INJECT_FIRMWARE_HANG : HEDDLE_INJECT_FIRMWARE_CRASH);
    if (!_i)
        wait_for_state(HEDDLE_FW_CRASHED);
    submit(0, marker_packet());
    reg_write(HEDDLE_REG_MBOX_REQUEST, 0x10);
    reg_write(HEDDLE_REG_MBOX_REQUEST, 0x11);
    driver_restart();
    check_that_a_launch_works();
    expect_no_complaint();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("complaint");
    TCase *tests = add_running_case(suite, "complaint");

    tcase_add_test(tests, registers);
    tcase_add_test(tests, a_stopped_card);
    tcase_add_test(tests, refused_requests);
    tcase_add_loop_test(tests, a_request_out_of_turn, 0, 2);
    tcase_add_test(tests, bad_rings);
    tcase_add_test(tests, malformed_page_tables);
    tcase_add_test(tests, refused_moves);
    tcase_add_test(tests, users_faults_are_not_the_drivers);
    tcase_add_loop_test(tests, injected_faults_are_not_the_drivers, 0, 2);
    return suite;
}
