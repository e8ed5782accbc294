// SPDX-License-Identifier: MIT
/* The builtins that move data without changing it: loads, stores, copies and shuffles. */
#include "tests/builtins/function.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_BYTES 8192
#define UNTOUCHED   0xa5

static uint8_t in[ARRAY_BYTES];
static uint8_t out[ARRAY_BYTES];
static uint8_t wanted[ARRAY_BYTES];

/* The source sees the element type as T, the vector as V, and the width as N. */
static void run(const char *body, const struct type *type, int width, size_t items, size_t group)
{
    char *source;

    ck_assert_int_gt(asprintf(&source,
                              "#define N %d\n"
                              "#define PASTE(a, b) a##b\n"
                              "#define JOIN(a, b) PASTE(a, b)\n"
                              "#define WIDE(name) JOIN(name, N)\n"
                              "typedef %s T; typedef WIDE(%s) V;\n%s",
                              width, type->name, type->name, body),
                     0);
    for (size_t i = 0; i < ARRAY_BYTES; i++)
        in[i] = random_bits() & 0x3f; /* which is never part of a NaN */
    memset(out, UNTOUCHED, sizeof(out));
    memset(wanted, UNTOUCHED, sizeof(wanted));

    cl_program program = build_program(source);
    run_kernel(program, "run", items, group, (struct argument[]){BUFFER(in), BUFFER(out), {0}});
    clReleaseProgram(program);
    free(source);
}

static void expect_copy(size_t to, size_t from, size_t size)
{
    memcpy(wanted + to, in + from, size);
}

/* No pointer here is aligned beyond its element. */
START_TEST(vectors_pass_through_every_address_space)
{
    const struct type *type = &types[_i];
    int width = vector_width(_i);

    run("kernel void run(constant T *in, global T *out) {"
        "    local T shared[4 * N + 1];"
        "    T own[2 * N + 1];"
        "    size_t i = get_global_id(0);"
        "    WIDE(vstore)(WIDE(vload)(i, in + 1), i, shared + 1);"
        "    barrier(CLK_LOCAL_MEM_FENCE);"
        "    WIDE(vstore)(WIDE(vload)(3 - i, shared + 1), i % 2, own + 1);"
        "    WIDE(vstore)(WIDE(vload)(i % 2, own + 1), 2 * i, out + 3);"
        "}",
        type, width, 4, 4);
    for (size_t i = 0; i < 4; i++)
        expect_copy((3 + 2 * i * width) * type->size, (1 + (3 - i) * width) * type->size,
                    width * type->size);
    ck_assert_mem_eq(out, wanted, ARRAY_BYTES);
}
END_TEST

START_TEST(aligned_halves_count_three_as_four)
{
    int width = vector_width(_i);
    size_t step = (width == 3 ? 4 : width) * sizeof(cl_half);

    run("kernel void run(global T *in, global T *out) {"
        "    WIDE(vstorea_half)(WIDE(vloada_half)(3, in), 5, out);"
        "}",
        &types[HALF], width, 1, 1);
    expect_copy(5 * step, 3 * step, width * sizeof(cl_half));
    ck_assert_mem_eq(out, wanted, ARRAY_BYTES);
}
END_TEST

/* The counts are no multiple of the group's size, and the second copy joins the first's event. */
START_TEST(a_group_gathers_and_scatters)
{
    const struct type *type = &types[_i];
    int width = 2 << _i % 4;
    size_t size = width * type->size;

    run("kernel void run(global V *in, global V *out) {"
        "    local V shared[19];"
        "    prefetch(in, 19);"
        "    event_t event = async_work_group_strided_copy(shared, in, 12, 3, 0);"
        "    event = async_work_group_copy(shared + 12, in + 40, 7, event);"
        "    wait_group_events(1, &event);"
        "    event_t events[] = {async_work_group_copy(out, shared + 8, 11, 0),"
        "                        async_work_group_strided_copy(out + 20, shared, 8, 2, 0)};"
        "    wait_group_events(2, events);"
        "}",
        type, width, 5, 5);
    for (size_t i = 0; i < 19; i++) {
        size_t from = i < 12 ? 3 * i : 40 + i - 12;

        expect_copy((i < 8 ? 20 + 2 * i : i - 8) * size, from * size, size);
    }
    ck_assert_mem_eq(out, wanted, ARRAY_BYTES);
}
END_TEST

/* The masks have high bits, which must be ignored. */
START_TEST(shuffles_pick_by_the_low_bits)
{
    const struct type *type = &types[_i];
    const struct type *mask = integer_type(type->size, false);
    int width = 2 << _i % 4;
    char body[512];

    snprintf(body, sizeof(body),
             "kernel void run(global V *in, global T *out) {"
             "    global %s8 *masks = (global void *)(in + 8);"
             "    vstore8(shuffle(in[0], masks[0]), 0, out);"
             "    vstore8(shuffle2(in[0], in[1], masks[1]), 1, out);"
             "}",
             mask->name);
    run(body, type, width, 1, 1);
    for (size_t i = 0; i < 16; i++) {
        uint64_t index = load_number(mask, in, 8 * width + i);

        expect_copy(i * type->size, index % (i < 8 ? width : 2 * width) * type->size, type->size);
    }
    ck_assert_mem_eq(out, wanted, ARRAY_BYTES);
}
END_TEST

/* Sizes and offsets that are not known until run time reach the library's memcpy and its kin. */
START_TEST(blocks_are_copied_moved_and_filled)
{
    size_t unit = types[_i ? LONG : CHAR].size;

    run("kernel void run(global T *in, global T *out) {"
        "    size_t size = get_global_size(0) * 13 * sizeof(T);"
        "    __builtin_memcpy(out, in + 1, size);"
        "    __builtin_memcpy(out + 20, in, size);"
        "    __builtin_memmove(out + 2, out, size);"
        "    __builtin_memmove(out + 19, out + 20, size);"
        "    __builtin_memset(out + 41, 7, size);"
        "}",
        &types[_i ? LONG : CHAR], 2, 1, 1);
    expect_copy(0, unit, 2 * unit);
    expect_copy(2 * unit, unit, 13 * unit);
    expect_copy(20 * unit, 0, 13 * unit);
    expect_copy(19 * unit, 0, 13 * unit);
    memset(wanted + 41 * unit, 7, 13 * unit);
    ck_assert_mem_eq(out, wanted, ARRAY_BYTES);
}
END_TEST

START_TEST(second_results_reach_shared_memory)
{
    cl_program program = build_program("kernel void run(global float3 *reals, global int3 *ints) {"
                                       "    local float3 real;"
                                       "    local int3 exponent;"
                                       "    float3 x = (float3)(2.5f, -7.25f, 9);"
                                       "    fract(x, &reals[0]);"
                                       "    modf(x, &real);"
                                       "    reals[1] = real;"
                                       "    remquo(x, (float3)2, &ints[0]);"
                                       "    frexp(x, &exponent);"
                                       "    ints[1] = exponent;"
                                       "}");
    cl_float3 reals[2] = {0};
    cl_int3 ints[2] = {0};

    run_kernel(program, "run", 1, 1, (struct argument[]){BUFFER(reals), BUFFER(ints), {0}});
    ck_assert_mem_eq(&reals[0], ((float[]){2, -8, 9}), 3 * sizeof(float));
    ck_assert_mem_eq(&reals[1], ((float[]){2, -7, 9}), 3 * sizeof(float));
    ck_assert_mem_eq(&ints[0], ((int[]){1, -4, 4}), 3 * sizeof(int));
    ck_assert_mem_eq(&ints[1], ((int[]){2, 3, 4}), 3 * sizeof(int));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory");

    add_test(suite, vectors_pass_through_every_address_space, TYPE_COUNT);
    add_test(suite, aligned_halves_count_three_as_four, 5);
    add_test(suite, a_group_gathers_and_scatters, TYPE_COUNT);
    add_test(suite, shuffles_pick_by_the_low_bits, TYPE_COUNT);
    add_test(suite, blocks_are_copied_moved_and_filled, 2);
    add_test(suite, second_results_reach_shared_memory, 1);
    return suite;
}
