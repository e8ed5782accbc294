// SPDX-License-Identifier: MIT
/* Recoverable faults in cases that agreement_test.c's random programs seldom or never have. */
#include "tests/isa/pager.h"

#include <string.h>

#define PAGE ((int32_t)HEDDLE_PAGE_SIZE)

enum {
    ITEM = 5,
    ADDRESS = 6,
    VALUE = 7,
    SPARE = 8,
};

static union memory initial, expected;

static void fill_memory(void)
{
    seed_random(1);
    for (size_t i = 0; i < COUNT_OF(memory.longs); i++)
        memory.longs[i] = random_bits();
    emit_i(ISA_HD_ID, ITEM, 0, HEDDLE_ID_GLOBAL);
}

static void point_at(int64_t offset, unsigned index, int64_t stride)
{
    emit_constant(SPARE, stride);
    emit_r(ISA_MUL, ADDRESS, index, SPARE);
    emit_constant(SPARE, MEMORY_ADDRESS + offset);
    emit_r(ISA_ADD, ADDRESS, ADDRESS, SPARE);
}

/* Ends the program. With one page at a time, an engine does what the interpreter does with all. */
static void run_paged(enum engine engine, struct heddle_packet_launch launch)
{
    emit_bare(ISA_HD_EXIT);
    initial = memory;
    ck_assert_uint_eq(run_on(INTERPRETER, launch).status, HEDDLE_STATUS_OK);
    expected = memory;
    memory = initial;
    paging = PAGING_ONE_PAGE;
    ck_assert_uint_eq(run_on(engine, launch).status, HEDDLE_STATUS_OK);
    ck_assert(!memcmp(&memory, &expected, sizeof(memory)));
    ck_assert_uint_eq(last_reason, 0);
}

/* Each load overwrites its own address, and the pointers that it follows lie across two pages. */
START_TEST(lanes_follow_pointers_with_one_page_at_a_time)
{
    for (uint64_t page = 1; page <= 96; page++)
        memcpy(memory.bytes + page * PAGE - 3, &(uint64_t){MEMORY_ADDRESS + (page + 32) * PAGE - 3},
               8);
    point_at(PAGE - 3, ITEM, PAGE);
    emit_i(ISA_ADDI, VALUE, ADDRESS, 0);
    for (unsigned hop = 0; hop < 3; hop++)
        emit_i(ISA_LD, ADDRESS, ADDRESS, 0);
    emit_store(ISA_SD, ADDRESS, VALUE, 0);
    run_paged(_i, line_launch(32, 32));

    uint64_t last;
    memcpy(&last, memory.bytes + 32 * HEDDLE_PAGE_SIZE - 3, sizeof(last));
    ck_assert_uint_eq(last, MEMORY_ADDRESS + 128 * HEDDLE_PAGE_SIZE - 3);
    /* No lane goes back to a page that it has done with. */
    ck_assert_uint_le(page_faults.count, UINT64_C(4) * 33);
}
END_TEST

START_TEST(each_lane_does_its_atomic_once)
{
    memset(&memory, 0, sizeof(memory));
    emit_i(ISA_ANDI, VALUE, ITEM, 3);
    point_at(0, VALUE, PAGE);
    emit_constant(VALUE, 1);
    emit_r(ISA_AMOADD_W, ADDRESS, ADDRESS, VALUE);
    emit_i(ISA_ADDI, VALUE, ADDRESS, 0);
    point_at(8 * HEDDLE_PAGE_SIZE, ITEM, 4);
    emit_store(ISA_SW, VALUE, ADDRESS, 0);
    run_paged(_i, line_launch(64, 32));
    for (unsigned item = 0; item < 64; item++) {
        ck_assert_uint_eq(memory.words[item % 4 * PAGE / 4], 16);
        ck_assert_uint_eq(memory.words[8 * PAGE / 4 + item], item / 4);
    }
}
END_TEST

/* The first row of lanes lies across two pages, and the later ones overwrite its end. */
START_TEST(later_lanes_still_store_last)
{
    emit_i(ISA_HD_ID, VALUE, 0, HEDDLE_ID_GLOBAL + 1);
    point_at(PAGE - 8, VALUE, 8);
    emit_r(ISA_SH2ADD, ADDRESS, ITEM, ADDRESS);
    emit_store(ISA_SW, VALUE, ADDRESS, 0);

    struct heddle_packet_launch launch = line_launch(8, 8);
    launch.dimensions = 2;
    launch.global_size[1] = launch.group_size[1] = 4;
    run_paged(_i, launch);
    ck_assert_uint_eq(memory.words[PAGE / 4], 1);
    ck_assert_uint_eq(memory.words[PAGE / 4 + 5], 3);
}
END_TEST

/* Each row of the image has a page of its own. */
START_TEST(a_filter_takes_its_texels_from_one_page_at_a_time)
{
    const struct heddle_image image = {
        .address = MEMORY_ADDRESS + 2 * HEDDLE_PAGE_SIZE,
        .width = 64,
        .height = 64,
        .depth = 1,
        .array_size = 1,
        .row_pitch = PAGE,
        .channel_order = HEDDLE_CHANNELS_RGBA,
        HEDDLE_TEXEL_UNORM_INT8,
        4,
    };

    memcpy(memory.bytes + PAGE - 16, &image, sizeof(image));
    emit_r(ISA_FCVT_S_W, 0, ITEM, 0);
    emit_i(ISA_SRLI, VALUE, ITEM, 5);
    emit_i(ISA_ADDI, VALUE, VALUE, 1);
    emit_r(ISA_FCVT_S_W, 1, VALUE, 0);
    point_at(PAGE - 16, 0, 0);
    emit_constant(SPARE, HEDDLE_SAMPLER_FILTER_LINEAR | HEDDLE_SAMPLER_ADDRESS_CLAMP);
    emit((struct isa_instruction){.op = ISA_HD_READ,
                                  .rs1 = ADDRESS,
                                  .rs2 = SPARE,
                                  .imm = 2 | HEDDLE_TEXTURE_FLOAT_COORDINATES});
    point_at(0, ITEM, 16);
    for (int32_t i = 0; i < HEDDLE_COLOUR_WORDS; i++)
        emit_store(ISA_FSW, i, ADDRESS, 4 * i);
    run_paged(_i, line_launch(64, 64));
    ck_assert_uint_eq(page_faults.wanted[4], MAY_READ);
    ck_assert_uint_eq(page_faults.wanted[5], NO_RIGHT);
}
END_TEST

/* Each lane's row ends with a page, and translated code would like to read on. */
START_TEST(reading_ahead_brings_no_fault)
{
    const unsigned sum = 9, turns = 11;

    point_at(PAGE - 100, ITEM, 2 * HEDDLE_PAGE_SIZE);
    emit_constant(turns, 25);
    uint32_t top = emit_i(ISA_LW, VALUE, ADDRESS, 0);
    emit_r(ISA_SH1ADD, sum, sum, VALUE);
    emit_i(ISA_ADDI, ADDRESS, ADDRESS, 4);
    emit_i(ISA_ADDI, turns, turns, -1);
    aim(emit_r(ISA_BNE, 0, turns, 0), top);
    emit_store(ISA_SD, sum, ADDRESS, -8);
    run_paged(_i, line_launch(32, 32));
    for (unsigned page = 0; page < PAGE_COUNT; page++)
        ck_assert_uint_eq(page_faults.wanted[page],
                          page < 64 && page % 2 == 0 ? MAY_WRITE : NO_RIGHT);
}
END_TEST

/* Translated code finds the first page once, and reads from it again after the second has come. */
START_TEST(loads_from_one_row_may_have_a_fault_between_them)
{
    const unsigned row = 9, sum = 11;

    /* Brings the first page in. */
    emit_store(ISA_SW, ITEM, ISA_A0, 2000);
    point_at(0, ITEM, 4);
    emit_i(ISA_ADDI, row, ADDRESS, 0);
    emit_i(ISA_LW, sum, row, 0);
    point_at(PAGE, ITEM, 4);
    emit_i(ISA_LW, VALUE, ADDRESS, 0);
    emit_r(ISA_SH1ADD, sum, sum, VALUE);
    emit_i(ISA_LW, VALUE, row, 128);
    emit_r(ISA_SH1ADD, sum, sum, VALUE);
    emit_store(ISA_SW, sum, ADDRESS, 1024);
    run_paged(_i, line_launch(64, 32));
    ck_assert_uint_eq(memory.words[(PAGE + 1024) / 4],
                      4 * memory.words[0] + 2 * memory.words[PAGE / 4] + memory.words[32]);
}
END_TEST

/* Translated code checks the third load with the first, before the second. */
START_TEST(the_first_bad_access_is_the_one_reported)
{
    point_at(MEMORY_SIZE - 8, 0, 0);
    emit_i(ISA_LD, VALUE, ADDRESS, 0);
    uint32_t bad = emit_i(ISA_LD, SPARE, ITEM, 16);
    emit_i(ISA_LD, VALUE, ADDRESS, 8);
    emit_bare(ISA_HD_EXIT);
    paging = PAGING_ONE_PAGE;

    struct simt_slice slice = run_on(_i, line_launch(32, 32));
    ck_assert_uint_eq(slice.status, HEDDLE_STATUS_READ_FAULT);
    ck_assert_uint_eq(slice.fault.address, 16);
    ck_assert_uint_eq(slice.fault.pc, (uint64_t)bad * ISA_INSTRUCTION_SIZE);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("paging");
    TCase *tests = tcase_create("paging");

    tcase_add_checked_fixture(tests, fill_memory, NULL);
    tcase_add_loop_test(tests, lanes_follow_pointers_with_one_page_at_a_time, 0, ENGINE_COUNT);
    tcase_add_loop_test(tests, each_lane_does_its_atomic_once, 0, ENGINE_COUNT);
    tcase_add_loop_test(tests, later_lanes_still_store_last, 0, ENGINE_COUNT);
    tcase_add_loop_test(tests, a_filter_takes_its_texels_from_one_page_at_a_time, 0, ENGINE_COUNT);
    tcase_add_loop_test(tests, reading_ahead_brings_no_fault, 0, ENGINE_COUNT);
    tcase_add_loop_test(tests, loads_from_one_row_may_have_a_fault_between_them, 0, ENGINE_COUNT);
    tcase_add_loop_test(tests, the_first_bad_access_is_the_one_reported, 0, ENGINE_COUNT);
    suite_add_tcase(suite, tests);
    return suite;
}
