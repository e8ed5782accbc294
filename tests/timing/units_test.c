// SPDX-License-Identifier: MIT
/* The compute units' model, with paper.preset. Each kernel is bound by one thing. */
#include "tests/timing/timed.h"

#define UNITS 2
#define GROUP 256UL
/* Bytes in a microsecond. */
#define DRAM_RATE 16000.0

static double time_of(const char *source, size_t items, size_t group_size, int number)
{
    struct launch launch = {build_program(source),
                            "run",
                            items,
                            group_size,
                            {create_buffer(0, 16 * MIB), create_buffer(0, 16 * MIB)},
                            number};
    double time = run_time(start_kernel(profiled_queue(0), launch));

    clReleaseMemObject(launch.buffers[0]);
    clReleaseMemObject(launch.buffers[1]);
    return time;
}

/* The cycles of a compute unit for each turn of each warp, when it has plenty. */
static double cycles_per_turn(const char *source, int number)
{
    const size_t warps = 128, turns = 2000;

    return 1000 * time_of(source, UNITS * warps * 32, GROUP, number) / (warps * turns);
}

#define LOOP(parameters, before, turn)                                                             \
    "kernel void run(global float *out, " parameters ", int n) {\n"                                \
    "    float x = 0;\n"                                                                           \
    "    int lane = get_local_id(0) % 32;\n" before "\n"                                           \
    "    for (int i = 0; i < 2000; i++) {" turn "}\n"                                              \
    "    out[get_global_id(0)] = x;\n"                                                             \
    "}"

START_TEST(a_lone_warp_waits_for_each_result)
{
    const char *source = LOOP("global float *in", "x = n;", "x = x * x * x * x + 1;");

    /* Three operations of 4 cycles, and in one turn of four the counter and the branch. */
    ck_assert_double_eq_tol(1000 * time_of(source, 32, 32, 0) / 2000, 13.5, 1.5);
}
END_TEST

START_TEST(doubles_have_units_of_their_own)
{
    const char *source = LOOP("global float *in", "double y = n;", "y = y * y + 1; } { x = y;");

    /* 64 of them take half a cycle for a warp; with the loop's own work, issue takes 0.375. */
    assert_near(cycles_per_turn(source, 0), 0.5, 0.05);
}
END_TEST

START_TEST(a_bank_serves_one_word_a_pass)
{
    static const int strides[][2] = {{0, 1}, {1, 1}, {2, 2}, {3, 1}, {6, 2}, {32, 32}, {33, 1}};
    const char *source =
        LOOP("global float *in", "volatile local float words[1024];", "x += words[lane * n];");

    assert_near(cycles_per_turn(source, strides[_i][0]), strides[_i][1], 0.05);
}
END_TEST

START_TEST(atomics_on_one_word_take_turns)
{
    const char *source =
        LOOP("global float *in", "local int counts[32];", "atomic_inc(&counts[lane % n]);");

    assert_near(cycles_per_turn(source, 32), 2, 0.05);
    assert_near(cycles_per_turn(source, 4), 16, 0.05);
}
END_TEST

START_TEST(the_constant_cache_only_broadcasts)
{
    const char *constant = LOOP("volatile constant float *in", "", "x += in[lane % n];");
    const char *global = LOOP("volatile global float *in", "", "x += in[lane % n];");

    assert_near(cycles_per_turn(constant, 1), 1, 0.1);
    assert_near(cycles_per_turn(constant, 8), 8, 0.05);
    assert_near(cycles_per_turn(global, 8), 1, 0.1);
}
END_TEST

START_TEST(dram_gives_whole_bursts)
{
    static const int strides[][2] = {{1, 4}, {2, 8}, {16, 64}, {32, 64}};
    const char *source = "kernel void run(global float *out, global float *in, int n) {\n"
                         "    out[get_global_id(0)] = in[get_global_id(0) * n];\n"
                         "}";
    const size_t items = 1 << 17;

    assert_near(time_of(source, items, GROUP, strides[_i][0]),
                items * (strides[_i][1] + 4) / DRAM_RATE, 0.05);
}
END_TEST

START_TEST(each_cache_keeps_what_fits)
{
    /* Lines, and the cycles of a load from the level that holds them. */
    static const int levels[][2] = {{64, 32}, {1024, 200}, {16384, 500}};
    const char *source = "kernel void run(global int *out, global int *in, int lines) {\n"
                         "    int zero = 0;\n"
                         "    for (int i = 0; i < 65536; i++)\n"
                         "        zero = in[(i & (lines - 1)) * 32 + zero];\n"
                         "    *out = zero;\n"
                         "}";

    ck_assert_double_eq_tol(1000 * time_of(source, 1, 1, levels[_i][0]) / 65536, levels[_i][1] + 20,
                            15);
}
END_TEST

START_TEST(a_vector_is_one_access)
{
    const char *source =
        LOOP("global float4 *in", "", "float4 v = in[lane + (i & n)]; x += v.x * v.y + v.z * v.w;");

    /* Four lines once, not once for each component. */
    assert_near(cycles_per_turn(source, 0), 4, 0.1);
}
END_TEST

/* Each turn updates every one of some accumulators. */
#define ACCUMULATE(count)                                                                          \
    "#define EACH _Pragma(\"unroll\") for (int k = 0; k < " #count                                 \
    "; k++)\n" LOOP("global float *in", "float sums[" #count "]; EACH sums[k] = in[k];",           \
                    "EACH sums[k] = sums[k] * sums[k] + 1; } EACH { x += sums[k];")

START_TEST(spills_are_registers_up_to_the_limit)
{
    /* RISC-V has 32 registers for floats, and the preset has 128. */
    assert_near(cycles_per_turn(ACCUMULATE(48), 0), 48 / 4.0, 0.1);
    ck_assert_double_gt(cycles_per_turn(ACCUMULATE(192), 0), 2 * 192 / 4.0);
}
END_TEST

START_TEST(local_memory_limits_what_is_resident)
{
#define CHASE(words)                                                                               \
    "kernel void run(global int *out, global int *in, int at) {\n"                                 \
    "    volatile local int room[" #words "];\n"                                                   \
    "    room[at] = at;\n"                                                                         \
    "    for (int i = 0; i < 500; i++)\n"                                                          \
    "        at = room[at];\n"                                                                     \
    "    *out = at;\n"                                                                             \
    "}"
    assert_near(time_of(CHASE(8192), 4096, 32, 0) / time_of(CHASE(2048), 4096, 32, 0), 4, 0.05);
}
END_TEST

START_TEST(a_barrier_waits_for_the_slowest_warp)
{
#define IN_TURN(between)                                                                           \
    "kernel void run(global float *out, global float *in, int n) {\n"                              \
    "    float x = n;\n"                                                                           \
    "    for (volatile int warp = 0; warp < 4; warp++) {\n"                                        \
    "        for (int i = 0; i < 1000 * (get_local_id(0) / 32 == warp); i++)\n"                    \
    "            x = x * x + 1;\n" between "}\n"                                                   \
    "    out[get_global_id(0)] = x;\n"                                                             \
    "}"
    assert_near(time_of(IN_TURN("barrier(CLK_LOCAL_MEM_FENCE);"), 128, 128, 0) /
                    time_of(IN_TURN(""), 128, 128, 0),
                4, 0.1);
}
END_TEST

START_TEST(each_work_group_runs_once_whether_sampled_or_not)
{
    static const size_t counts[] = {1, 2, 127, 128, 129, 131, 257, 4099};
    static cl_int visits[5000];
    cl_program program =
        build_program("kernel void run(global int *visits) { visits[get_group_id(0)]++; }");

    run_kernel(program, "run", counts[_i], 1, (struct argument[]){BUFFER(visits), {0}});
    for (size_t i = 0; i < COUNT_OF(visits); i++)
        ck_assert_int_eq(visits[i], i < counts[_i]);
}
END_TEST

START_TEST(resident_work_groups_may_still_wait_for_one_another)
{
    cl_int arrived = 0;
    cl_program program = build_program("kernel void run(volatile global int *arrived) {\n"
                                       "    atomic_inc(arrived);\n"
                                       "    while (*arrived < get_num_groups(0)) {}\n"
                                       "}");

    run_kernel(program, "run", UNITS, 1, (struct argument[]){BUFFER(arrived), {0}});
    ck_assert_int_eq(arrived, UNITS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("units");

    add_test(suite, a_lone_warp_waits_for_each_result, 1);
    add_test(suite, doubles_have_units_of_their_own, 1);
    add_test(suite, a_bank_serves_one_word_a_pass, 7);
    add_test(suite, atomics_on_one_word_take_turns, 1);
    add_test(suite, the_constant_cache_only_broadcasts, 1);
    add_test(suite, dram_gives_whole_bursts, 4);
    add_test(suite, each_cache_keeps_what_fits, 3);
    add_test(suite, a_vector_is_one_access, 1);
    add_test(suite, spills_are_registers_up_to_the_limit, 1);
    add_test(suite, local_memory_limits_what_is_resident, 1);
    add_test(suite, a_barrier_waits_for_the_slowest_warp, 1);
    add_test(suite, each_work_group_runs_once_whether_sampled_or_not, 8);
    add_test(suite, resident_work_groups_may_still_wait_for_one_another, 1);
    return suite;
}
