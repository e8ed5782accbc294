// SPDX-License-Identifier: MIT
/* What lanes can see of one another: reconvergence, barriers, waiting, and the ways to fail. */
#include "tests/isa/engines.h"

#include <string.h>

enum {
    ID = 5,
    A,
    B,
    C,
};

static void begin(void)
{
    emit_i(ISA_HD_ID, ID, 0, HEDDLE_ID_GLOBAL);
}

static void end_with(unsigned result)
{
    emit_r(ISA_SH2ADD, C, ID, ISA_A0);
    emit_store(ISA_SW, result, C, 64);
    emit_bare(ISA_HD_EXIT);
}

static void end_with_active_lanes(void)
{
    emit_constant(A, 1);
    emit_r(ISA_HD_VOTE, A, A, 0);
    end_with(A);
}

static uint32_t result_of(unsigned item)
{
    return memory.words[16 + item];
}

static void check_all_active(enum engine engine)
{
    ck_assert_uint_eq(run_on(engine, line_launch(64, 64)).status, HEDDLE_STATUS_OK);
    for (unsigned item = 0; item < 64; item++)
        ck_assert_uint_eq(result_of(item), UINT32_MAX);
}

START_TEST(lanes_meet_after_a_loop_whose_exit_lies_before_it)
{
    begin();
    emit_i(ISA_ADDI, B, ID, 0);
    uint32_t to_loop = emit_bare(ISA_JAL), after = program.count;
    end_with_active_lanes();
    land(to_loop);

    uint32_t top = emit_i(ISA_ADDI, B, B, -1);
    aim(emit_r(ISA_BLT, 0, B, 0), after);
    aim(emit_bare(ISA_JAL), top);
    check_all_active(_i);
}
END_TEST

START_TEST(lanes_meet_after_returning_at_different_times)
{
    begin();
    uint32_t call = emit_i(ISA_JAL, ISA_RA, 0, 0);
    end_with_active_lanes();

    land(call);
    emit_i(ISA_ANDI, B, ID, 1);
    uint32_t odd = emit_r(ISA_BNE, 0, B, 0);
    emit_i(ISA_JALR, 0, ISA_RA, 0);
    land(odd);
    emit_i(ISA_ADDI, B, B, 1);
    emit_i(ISA_JALR, 0, ISA_RA, 0);
    check_all_active(_i);
}
END_TEST

START_TEST(collectives_see_only_the_active_lanes)
{
    begin();
    emit_i(ISA_ANDI, B, ID, 1);
    uint32_t even = emit_r(ISA_BEQ, 0, B, 0);
    emit_r(ISA_HD_VOTE, A, ID, 0);
    end_with(A);
    land(even);
    emit_i(ISA_SRLI, B, ID, 1);
    emit_r(ISA_HD_SHUFFLE, A, ID, B);
    end_with(A);

    run_on(_i, line_launch(32, 32));
    for (unsigned item = 0; item < 32; item++)
        ck_assert_uint_eq(result_of(item), item % 2 ? 0xaaaaaaaa : item % 4 ? item : item / 2);
}
END_TEST

/* Items below 40 count themselves and meet at one of two barriers. The others have exited. */
START_TEST(a_barrier_counts_live_lanes_wherever_they_are)
{
    begin();
    emit_constant(A, 40);
    uint32_t stays = emit_r(ISA_BLT, 0, ID, A);
    emit_bare(ISA_HD_EXIT);
    land(stays);

    emit_constant(A, 1);
    emit_i(ISA_ANDI, B, ID, 1);
    uint32_t odd = emit_r(ISA_BNE, 0, B, 0);
    for (unsigned way = 0; way < 2; way++) {
        if (way)
            land(odd);
        emit_r(ISA_AMOADD_W, 0, ISA_A0, A);
        emit_bare(ISA_HD_BARRIER);
        emit_i(ISA_LW, B, ISA_A0, 0);
        end_with(B);
    }
    run_on(_i, line_launch(96, 96));
    for (unsigned item = 0; item < 96; item++)
        ck_assert_uint_eq(result_of(item), item < 40 ? 40 : 0);
}
END_TEST

START_TEST(lanes_that_spin_on_a_lock_let_its_holder_run)
{
    emit_constant(A, 1);
    uint32_t retry = emit_r(ISA_AMOSWAP_W, B, ISA_A0, A);
    aim(emit_r(ISA_BNE, 0, B, 0), retry);
    emit_i(ISA_LW, B, ISA_A0, 4);
    emit_i(ISA_ADDI, B, B, 1);
    emit_store(ISA_SW, B, ISA_A0, 4);
    emit_r(ISA_AMOSWAP_W, 0, ISA_A0, 0);
    emit_bare(ISA_HD_EXIT);

    run_on(_i, line_launch(256, 128));
    ck_assert_uint_eq(memory.words[1], 256);
}
END_TEST

/* Lane 0 reads memory for many quanta, but only counts its turns. The others see its last store. */
START_TEST(lanes_keep_in_lockstep_after_a_long_counted_loop)
{
    begin();
    uint32_t skip = emit_r(ISA_BNE, 0, ID, 0);
    emit_constant(A, 100000);
    uint32_t top = emit_i(ISA_LW, B, ISA_A0, 0);
    uint32_t is_negative = emit_r(ISA_BLT, 0, B, 0);
    emit_i(ISA_ADDI, B, B, 1);
    land(is_negative);
    emit_store(ISA_SW, B, ISA_A0, 0);
    emit_i(ISA_ADDI, A, A, -1);
    aim(emit_r(ISA_BNE, 0, A, 0), top);
    land(skip);
    emit_i(ISA_LW, B, ISA_A0, 0);
    end_with(B);

    run_on(_i, line_launch(32, 32));
    ck_assert_uint_eq(result_of(31), 100000);
}
END_TEST

/* What was read reaches the way out only by choosing whether a register is set, a turn earlier. */
START_TEST(a_wait_may_hide_behind_a_branch)
{
    begin();
    uint32_t others = emit_r(ISA_BEQ, 0, ID, 0);
    uint32_t top = emit_r(ISA_BNE, 0, A, 0);
    emit_i(ISA_LW, B, ISA_A0, 0);
    uint32_t unset = emit_r(ISA_BEQ, 0, B, 0);
    emit_constant(A, 7);
    land(unset);
    aim(emit_bare(ISA_JAL), top);
    land(top);
    land(others);
    emit_constant(B, 1);
    emit_store(ISA_SW, B, ISA_A0, 0);
    end_with(A);

    run_on(_i, line_launch(32, 32));
    ck_assert_uint_eq(result_of(31), 7);
}
END_TEST

START_TEST(a_wait_may_loop_through_a_register)
{
    begin();
    emit_i(ISA_AUIPC, A, 0, 0);
    uint32_t sets = emit_r(ISA_BEQ, 0, ID, 0);
    emit_i(ISA_LW, B, ISA_A0, 0);
    emit_r(ISA_ADD, C, A, B);
    emit_i(ISA_JALR, 0, C, 2 * ISA_INSTRUCTION_SIZE);
    land(sets);
    emit_constant(B, 3 * ISA_INSTRUCTION_SIZE);
    emit_store(ISA_SW, B, ISA_A0, 0);
    end_with(B);

    run_on(_i, line_launch(32, 32));
    ck_assert_uint_eq(result_of(31), 3 * ISA_INSTRUCTION_SIZE);
}
END_TEST

/* The vote waits for the other lane, which waits for the lock; so in the end it goes without. */
START_TEST(a_lock_may_be_held_across_a_vote)
{
    begin();
    emit_constant(A, 1);
    uint32_t retry = emit_r(ISA_AMOSWAP_W, B, ISA_A0, A);
    aim(emit_r(ISA_BNE, 0, B, 0), retry);
    emit_r(ISA_HD_VOTE, A, A, 0);
    emit_r(ISA_AMOSWAP_W, 0, ISA_A0, 0);
    end_with(A);

    run_on(_i, line_launch(2, 2));
    ck_assert_uint_eq(result_of(0), 1);
    ck_assert_uint_eq(result_of(1), 2);
}
END_TEST

START_TEST(a_warp_can_wait_for_a_later_one)
{
    begin();
    emit_constant(A, 32);
    uint32_t later = emit_r(ISA_BGE, 0, ID, A);
    uint32_t again = emit_i(ISA_LW, B, ISA_A0, 0);
    emit_i(ISA_ADDI, A, A, 1);
    aim(emit_r(ISA_BEQ, 0, B, 0), again);
    end_with(B);
    land(later);
    emit_store(ISA_SW, A, ISA_A0, 0);
    emit_bare(ISA_HD_EXIT);

    run_on(_i, line_launch(64, 64));
    ck_assert_uint_eq(result_of(31), 32);
}
END_TEST

START_TEST(a_fault_names_its_place_and_work_item)
{
    static const struct {
        enum isa_op op;
        uint64_t address;
        enum heddle_status status;
    } faults[] = {
        {ISA_LW, MEMORY_ADDRESS + MEMORY_SIZE, HEDDLE_STATUS_READ_FAULT},
        {ISA_SB, HEDDLE_VA_LOCAL, HEDDLE_STATUS_WRITE_FAULT},
        {ISA_SD, HEDDLE_VA_PRIVATE, HEDDLE_STATUS_WRITE_FAULT},
        {ISA_AMOADD_W, MEMORY_ADDRESS + 2, HEDDLE_STATUS_MISALIGNED},
        {ISA_EBREAK, 0, HEDDLE_STATUS_TRAP},
        {ISA_WFI, 0, HEDDLE_STATUS_ILLEGAL_INSTRUCTION},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        program.count = 0;
        begin();
        emit_constant(A, 70);
        emit_constant(B, faults[i].address);
        uint32_t innocent = emit_r(ISA_BNE, 0, ID, A);
        uint32_t culprit = emit_r(faults[i].op, A, B, A);
        land(innocent);
        end_with(A);

        struct simt_slice slice = run_on(_i, line_launch(128, 64));
        ck_assert_uint_eq(slice.status, faults[i].status);
        ck_assert_uint_eq(slice.fault.address, faults[i].address);
        ck_assert_uint_eq(slice.fault.pc, culprit * ISA_INSTRUCTION_SIZE);
        ck_assert_uint_eq(slice.fault.global_id[0], 70);
        ck_assert_uint_eq(result_of(70) | result_of(127), 0);
    }
}
END_TEST

START_TEST(a_jump_through_a_register_goes_where_each_lane_says)
{
    begin();
    emit_i(ISA_ANDI, B, ID, 3);
    emit_i(ISA_AUIPC, A, 0, 0);
    emit_r(ISA_SH2ADD, A, B, A);
    emit_i(ISA_JALR, 0, A, 12);
    for (unsigned i = 0; i < 3; i++)
        emit_i(ISA_ADDI, B, B, 100);
    end_with(B);

    run_on(_i, line_launch(32, 32));
    for (unsigned item = 0; item < 32; item++)
        ck_assert_uint_eq(result_of(item), 300 - 99 * (item % 4));
}
END_TEST

START_TEST(a_return_goes_to_an_address_that_was_computed)
{
    begin();
    emit_i(ISA_AUIPC, ISA_RA, 0, 0);
    emit_i(ISA_ADDI, ISA_RA, ISA_RA, 4 * ISA_INSTRUCTION_SIZE);
    emit_i(ISA_JALR, 0, ISA_RA, 0);
    emit_bare(ISA_EBREAK);
    end_with(ID);

    ck_assert_uint_eq(run_on(_i, line_launch(32, 32)).status, HEDDLE_STATUS_OK);
    ck_assert_uint_eq(result_of(31), 31);
}
END_TEST

/* Each of these gives back the address that it is given. The translator cannot know A, which is 0.
 */
static void disguise_address(unsigned way)
{
    switch (way) {
    case 0:
        emit_r(ISA_MAXU, B, B, A);
        break;
    case 1:
        emit_r(ISA_XOR, B, B, A);
        break;
    case 2:
        emit_i(ISA_SRAI, B, B, 2);
        emit_r(ISA_SLL, B, B, A);
        emit_i(ISA_SLLI, B, B, 2);
        break;
    default:
        emit_i(ISA_ADDI, B, B, -2000);
        emit_r(ISA_ADD, B, B, A);
        emit_i(ISA_ADDI, B, B, 2000);
    }
}

START_TEST(each_lane_has_its_own_stack_however_the_address_is_made)
{
    struct heddle_packet_launch launch = line_launch(32, 32);

    begin();
    emit_i(ISA_LD, A, ISA_A0, 0);
    emit_store(ISA_SW, ID, ISA_SP, -8);
    for (unsigned way = 0; way < 4; way++) {
        emit_i(ISA_ADDI, B, ISA_SP, -8);
        disguise_address(way);
        emit_i(ISA_LW, B, B, 0);
        emit_r(ISA_ADD, C, C, B);
    }
    emit_i(ISA_ADDI, B, C, 0);
    end_with(B);

    launch.private_size = 16;
    run_on(_i, launch);
    ck_assert_uint_eq(result_of(5), 4 * 5);
}
END_TEST

START_TEST(an_address_on_the_stack_may_pass_through_shared_memory)
{
    struct heddle_packet_launch launch = line_launch(32, 32);

    begin();
    emit_store(ISA_SD, 0, ISA_SP, -8);
    emit_store(ISA_SD, ISA_SP, ISA_A0, 0);
    emit_i(ISA_LD, A, ISA_A0, 0);
    emit_store(ISA_SD, ID, A, -8);
    emit_i(ISA_LD, B, ISA_SP, -8);
    emit_i(ISA_LD, C, A, -8);
    emit_r(ISA_ADD, B, B, C);
    end_with(B);

    launch.private_size = 16;
    run_on(_i, launch);
    ck_assert_uint_eq(result_of(5), 2 * 5);
}
END_TEST

/* Each lane stores a run of words, and one word further on than its neighbour or the row above. */
static void check_overlapping_stores(enum engine engine, int32_t words, bool in_rows)
{
    struct heddle_packet_launch launch = line_launch(32, 32);
    uint32_t expected[64] = {0};

    if (in_rows) {
        launch.global_size[0] = launch.group_size[0] = 8;
        launch.global_size[1] = launch.group_size[1] = 4;
        launch.dimensions = 2;
    }
    program.count = 0;
    begin();
    emit_i(ISA_HD_ID, B, 0, HEDDLE_ID_GLOBAL + 1);
    emit_constant(A, in_rows ? words : 1);
    emit_r(ISA_MUL, A, A, ID);
    emit_i(ISA_XORI, A, A, !in_rows);
    emit_r(ISA_ADD, A, A, B);
    emit_r(ISA_SH2ADD, A, A, ISA_A0);
    for (int32_t word = 0; word < words; word++) {
        emit_i(ISA_ADDI, C, ID, 100 * word);
        emit_store(ISA_SW, C, A, 4 * word);
        for (int32_t lane = 0; lane < 32; lane++)
            expected[(in_rows ? lane % 8 * words + lane / 8 : lane ^ 1) + word] =
                100 * word + (in_rows ? lane % 8 : lane);
    }
    emit_bare(ISA_HD_EXIT);

    memset(memory.words, 0, sizeof(expected));
    ck_assert_uint_eq(run_on(engine, launch).status, HEDDLE_STATUS_OK);
    ck_assert_mem_eq(memory.words, expected, sizeof(expected));
}

START_TEST(stores_that_overlap_keep_their_order)
{
    for (int32_t words = 2; words <= 4; words++) {
        check_overlapping_stores(_i, words, false);
        check_overlapping_stores(_i, words, true);
    }
}
END_TEST

#define CASES       32
#define CASE_LENGTH 50
#define CALLS       16

/*
 * Adds CASE_LENGTH * (A + 1) to the word at sp, and to B too if A is odd. The kernel calls it
 * CALLS times, which makes it worth leaving to the interpreter. Returns where it starts.
 */
static uint32_t write_large_switch(bool faults)
{
    uint32_t entry = emit_i(ISA_ADDI, ISA_SP, ISA_SP, -16), branches[CASES];

    for (int32_t i = 0; i < CASES; i++) {
        emit_i(ISA_ADDI, C, 0, i);

        uint32_t other = emit_r(ISA_BNE, 0, A, C);
        branches[i] = emit_bare(ISA_JAL);
        land(other);
    }
    for (int32_t i = 0; i < CASES; i++) {
        land(branches[i]);
        emit_i(ISA_LW, C, faults && i == 7 ? 0 : ISA_SP, 16);
        for (unsigned step = 0; step < CASE_LENGTH; step++)
            emit_i(ISA_ADDI, C, C, i + 1);
        emit_store(ISA_SW, C, ISA_SP, 16);
        emit_i(ISA_ADDI, i % 2 ? B : 0, B, CASE_LENGTH * (i + 1));
        emit_i(ISA_ADDI, ISA_SP, ISA_SP, 16);
        emit_i(ISA_JALR, 0, ISA_RA, 0);
    }
    return entry;
}

static struct simt_slice run_large_switch(enum engine engine, bool faults)
{
    struct heddle_packet_launch launch = line_launch(64, 64);
    uint32_t start = emit_bare(ISA_JAL), entry = write_large_switch(faults);

    land(start);
    begin();
    emit_i(ISA_ADDI, ISA_SP, ISA_SP, -16);
    emit_store(ISA_SW, 0, ISA_SP, 0);
    emit_i(ISA_ADDI, B, 0, 3);
    emit_i(ISA_ANDI, A, ID, CASES - 1);

    uint32_t skip = emit_r(ISA_BEQ, 0, A, B);
    for (unsigned call = 0; call < CALLS; call++)
        aim(emit_i(ISA_JAL, ISA_RA, 0, 0), entry);
    land(skip);
    emit_i(ISA_LW, C, ISA_SP, 0);
    emit_r(ISA_ADD, B, B, C);
    end_with(B);
    launch.private_size = 32;
    return run_on(engine, launch);
}

START_TEST(a_large_switch_is_called_from_many_places)
{
    ck_assert_uint_eq(run_large_switch(_i, false).status, HEDDLE_STATUS_OK);
    for (unsigned item = 0; item < 64; item++) {
        unsigned added = item % CASES == 3 ? 0 : CALLS * CASE_LENGTH * (item % CASES + 1);

        ck_assert_uint_eq(result_of(item), 3 + added + item % 2 * added);
    }
}
END_TEST

START_TEST(a_fault_in_a_large_switch_names_its_lane)
{
    struct simt_slice slice = run_large_switch(_i, true);

    ck_assert_uint_eq(slice.status, HEDDLE_STATUS_READ_FAULT);
    ck_assert_uint_eq(slice.fault.address, 16);
    ck_assert_uint_eq(slice.fault.global_id[0], 7);
    ck_assert_uint_eq(result_of(0), 0);
}
END_TEST

/* The loop reads the word after the counters, and the end reads the counters themselves. */
START_TEST(a_warp_sees_its_own_additions)
{
    begin();
    emit_i(ISA_ANDI, A, ID, 3);
    emit_r(ISA_SH2ADD, A, A, ISA_A0);
    emit_constant(B, 5000);
    uint32_t top = emit_r(ISA_AMOADD_W, 0, A, ID);
    emit_i(ISA_LW, C, ISA_A0, 16);
    emit_r(ISA_ADD, B, B, C);
    aim(emit_r(ISA_BNE, 0, B, 0), top);
    emit_i(ISA_LW, B, A, 0);
    end_with(B);

    memory.words[4] = -1;
    run_on(_i, line_launch(32, 32));
    for (unsigned item = 0; item < 32; item++)
        ck_assert_uint_eq(result_of(item), 5000 * (112 + 8 * (item % 4)));
}
END_TEST

/* Each lane gets the largest id below its own; then only the first one's reservation holds. */
START_TEST(lanes_that_share_a_cell_take_it_in_turn)
{
    begin();
    emit_r(ISA_AMOMAX_W, A, ISA_A0, ID);
    emit_r(ISA_LR_W, B, ISA_A0, 0);
    emit_r(ISA_SC_W, B, ISA_A0, ID);
    emit_r(ISA_SH1ADD, A, A, B);
    end_with(A);

    run_on(_i, line_launch(32, 32));
    ck_assert_uint_eq(memory.words[0], 0);
    for (unsigned item = 0; item < 32; item++)
        ck_assert_uint_eq(result_of(item), item ? 2 * item - 1 : 0);
}
END_TEST

/* It sums the numbers up to the id. */
START_TEST(a_function_may_call_itself)
{
    struct heddle_packet_launch launch = line_launch(32, 32);

    begin();
    emit_i(ISA_ADDI, A, ID, 0);
    uint32_t call = emit_i(ISA_JAL, ISA_RA, 0, 0);
    end_with(B);

    land(call);
    uint32_t function = program.count, done = emit_r(ISA_BEQ, 0, A, 0);
    emit_r(ISA_ADD, B, B, A);
    emit_i(ISA_ADDI, A, A, -1);
    emit_i(ISA_ADDI, ISA_SP, ISA_SP, -8);
    emit_store(ISA_SD, ISA_RA, ISA_SP, 0);
    aim(emit_i(ISA_JAL, ISA_RA, 0, 0), function);
    emit_i(ISA_LD, ISA_RA, ISA_SP, 0);
    emit_i(ISA_ADDI, ISA_SP, ISA_SP, 8);
    land(done);
    emit_i(ISA_JALR, 0, ISA_RA, 0);

    launch.private_size = 256;
    ck_assert_uint_eq(run_on(_i, launch).status, HEDDLE_STATUS_OK);
    for (unsigned item = 0; item < 32; item++)
        ck_assert_uint_eq(result_of(item), item * (item + 1) / 2);
}
END_TEST

START_TEST(a_function_need_not_return)
{
    begin();
    uint32_t call = emit_i(ISA_JAL, ISA_RA, 0, 0);
    end_with(0);
    land(call);
    end_with(ID);

    run_on(_i, line_launch(32, 32));
    ck_assert_uint_eq(result_of(31), 31);
    ck_assert_uint_eq(last_reason, HEDDLE_REASON_NONE);
}
END_TEST

START_TEST(work_groups_at_the_edges_know_their_size)
{
    struct heddle_packet_launch launch = line_launch(37, 16);

    begin();
    emit_i(ISA_HD_ID, A, 0, HEDDLE_ID_GLOBAL + 1);
    emit_i(ISA_SLLI, A, A, 6);
    emit_r(ISA_ADD, ID, ID, A);
    emit_i(ISA_HD_ID, A, 0, HEDDLE_ID_LOCAL_SIZE);
    emit_bare(ISA_HD_BARRIER);
    emit_i(ISA_HD_ID, B, 0, HEDDLE_ID_LOCAL_SIZE + 1);
    emit_r(ISA_MUL, B, A, B);
    end_with(B);

    launch.dimensions = 2;
    launch.global_size[1] = 11;
    launch.group_size[1] = 8;
    run_on(_i, launch);
    for (unsigned y = 0; y < 12; y++) {
        for (unsigned x = 0; x < 40; x++)
            ck_assert_uint_eq(result_of(64 * y + x), (x < 32   ? 16
                                                      : x < 37 ? 5
                                                               : 0) *
                                                         (y < 8    ? 8
                                                          : y < 11 ? 3
                                                                   : 0));
    }
}
END_TEST

#define WINDOW_SIZE 512

static struct heddle_packet_launch launch_with_windows(void)
{
    struct heddle_packet_launch launch = line_launch(256, 128);

    launch.local_size = launch.private_size = WINDOW_SIZE;
    return launch;
}

/* The barrier makes translated code save the registers, and their use afterwards keeps them. */
static void leave_secrets(enum engine engine)
{
    emit_i(ISA_HD_ID, 1, 0, HEDDLE_ID_GLOBAL);
    for (unsigned r = 3; r < 32; r++) {
        emit_i(ISA_LD, r, ISA_SP, -8);
        emit_i(ISA_XORI, r, r, -(int)r);
        emit_r(ISA_MUL, r, r, 1);
        emit_r(ISA_FMV_D_X, r, r, 0);
    }
    emit_bare(ISA_HD_BARRIER);
    emit_constant(1, HEDDLE_VA_LOCAL);
    for (unsigned word = 0; word < WINDOW_SIZE / 8; word++) {
        emit_store(ISA_SD, 3 + word % 29, 1, 8 * word);
        emit_store(ISA_FSD, 3 + word % 29, ISA_SP, -8 - 8 * word);
    }
    emit_bare(ISA_HD_EXIT);
    ck_assert_uint_eq(run_on(engine, launch_with_windows()).status, HEDDLE_STATUS_OK);
    program.count = 0;
}

START_TEST(a_launch_finds_nothing_of_the_one_before)
{
    leave_secrets(_i);

    emit_bare(ISA_HD_BARRIER);
    for (unsigned r = 1; r < 32; r++) {
        if (r != ISA_SP && r != ISA_A0)
            emit_r(ISA_OR, A, A, r);
    }
    for (unsigned r = 0; r < 32; r++) {
        emit_r(ISA_FMV_X_D, B, r, 0);
        emit_r(ISA_OR, A, A, B);
    }
    emit_constant(C, HEDDLE_VA_LOCAL);
    for (unsigned word = 0; word < WINDOW_SIZE / 8; word++) {
        emit_i(ISA_LD, B, C, 8 * word);
        emit_r(ISA_OR, A, A, B);
        emit_i(ISA_LD, B, ISA_SP, -8 - 8 * word);
        emit_r(ISA_OR, A, A, B);
    }
    emit_i(ISA_SLTIU, A, A, 1);
    begin();
    end_with(A);

    ck_assert_uint_eq(run_on(_i, launch_with_windows()).status, HEDDLE_STATUS_OK);
    for (unsigned item = 0; item < 256; item++)
        ck_assert_uint_eq(result_of(item), 1);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        lanes_meet_after_a_loop_whose_exit_lies_before_it,
        lanes_meet_after_returning_at_different_times,
        collectives_see_only_the_active_lanes,
        a_barrier_counts_live_lanes_wherever_they_are,
        lanes_that_spin_on_a_lock_let_its_holder_run,
        lanes_keep_in_lockstep_after_a_long_counted_loop,
        a_wait_may_hide_behind_a_branch,
        a_lock_may_be_held_across_a_vote,
        a_warp_can_wait_for_a_later_one,
        a_fault_names_its_place_and_work_item,
        each_lane_has_its_own_stack_however_the_address_is_made,
        a_launch_finds_nothing_of_the_one_before,
        a_jump_through_a_register_goes_where_each_lane_says,
        a_wait_may_loop_through_a_register,
        a_return_goes_to_an_address_that_was_computed,
        a_function_may_call_itself,
        a_function_need_not_return,
        stores_that_overlap_keep_their_order,
        a_large_switch_is_called_from_many_places,
        a_fault_in_a_large_switch_names_its_lane,
        a_warp_sees_its_own_additions,
        lanes_that_share_a_cell_take_it_in_turn,
        an_address_on_the_stack_may_pass_through_shared_memory,
        work_groups_at_the_edges_know_their_size,
    };
    Suite *suite = suite_create("warp");
    TCase *lanes = tcase_create("lanes");

    for (size_t i = 0; i < COUNT_OF(tests); i++)
        tcase_add_loop_test(lanes, tests[i], 0, ENGINE_COUNT);
    suite_add_tcase(suite, lanes);
    return suite;
}
