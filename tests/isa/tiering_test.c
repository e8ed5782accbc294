// SPDX-License-Identifier: MIT
/* When kernels are translated, and what becomes of their translations. */
#include "qemu-device/simt/unit.h"
#include "tests/isa/engines.h"

#include <sched.h>

#define SECOND 1000000000

static const atomic_bool yield = true;

static struct jit *jit;
static struct simt_cache *cache;
static struct simt_unit *unit;
static struct simt_program *code;
static struct heddle_packet_launch launch;

static void open_card(void)
{
    jit = jit_create(&test_host, (struct jit_settings){0});
    cache = simt_cache_create();
    unit = simt_unit_create();
    launch = line_launch(32, 32);
}

static struct jit_kernel *load(void)
{
    code = simt_program_get(cache, program.words, program.count * ISA_INSTRUCTION_SIZE, 0);
    return jit_kernel_get(jit, code, &launch);
}

static void await_translations(unsigned count)
{
    while (translations < count)
        sched_yield();
}

static struct jit_kernel *load_hot(void)
{
    struct jit_kernel *kernel = load();
    unsigned before = translations;

    jit_kernel_note_slice(kernel, 1, SECOND, 0);
    await_translations(before + 1);
    return kernel;
}

static bool is_translated(struct jit_kernel *kernel)
{
    struct jit_translation *translation = jit_kernel_translation(kernel);

    jit_translation_put(translation);
    return translation;
}

static void write_store_of(uint64_t value)
{
    program.count = 0;
    emit_constant(5, value);
    emit_store(ISA_SD, 5, ISA_A0, 0);
    emit_bare(ISA_HD_EXIT);
}

/* Kernels are translated in order, so the first would have been by the time the second is. */
START_TEST(only_a_hot_kernel_is_translated)
{
    write_store_of(1);
    struct jit_kernel *cold = load();
    jit_kernel_note_slice(cold, 1, 1000, 0);
    ck_assert(jit_kernel_may_run(cold));

    write_store_of(2);
    ck_assert(is_translated(load_hot()));
    ck_assert(!is_translated(cold));
}
END_TEST

START_TEST(changed_code_and_other_shapes_have_their_own_translations)
{
    write_store_of(1);
    load_hot();
    ck_assert(is_translated(load()));
    launch = line_launch(64, 64);
    ck_assert(!is_translated(load()));
    launch = line_launch(32, 32);
    write_store_of(2);
    ck_assert(!is_translated(load()));
}
END_TEST

START_TEST(old_translations_are_dropped)
{
    write_store_of(1);
    jit_kernel_put(load_hot());
    for (launch.local_size = 1; launch.local_size < 1000; launch.local_size++)
        jit_kernel_put(load());
    launch.local_size = 0;
    ck_assert(!is_translated(load()));
}
END_TEST

START_TEST(an_endless_loop_is_taken_over_and_still_yields)
{
    uint32_t top = emit_i(ISA_ADDI, 5, 5, 1);
    emit_store(ISA_SD, 5, ISA_A0, 0);
    aim(emit_bare(ISA_JAL), top);

    struct jit_kernel *kernel = load();
    simt_unit_start(unit, code, kernel, &launch, 0, 1);
    simt_unit_run(unit, &test_memory, &yield);
    ck_assert(!unit->runner.running);
    load_hot();
    for (unsigned slice = 0; slice < 3; slice++) {
        uint64_t before = memory.longs[0];

        ck_assert_uint_eq(simt_unit_run(unit, &test_memory, &yield).status, HEDDLE_STATUS_PENDING);
        ck_assert(unit->runner.running);
        ck_assert_uint_gt(memory.longs[0], before);
    }
}
END_TEST

/* Extending id - 1 wraps in the first lane of every work-group. */
START_TEST(a_guard_that_keeps_failing_is_given_up)
{
    emit_i(ISA_HD_ID, 5, 0, HEDDLE_ID_LOCAL);
    emit_i(ISA_ADDI, 6, 5, -1);
    emit_r(ISA_ADD_UW, 6, 6, 0);
    emit_r(ISA_SH3ADD, 5, 5, ISA_A0);
    emit_store(ISA_SD, 6, 5, 0);
    emit_bare(ISA_HD_EXIT);
    launch = line_launch(3200, 32);

    struct jit_kernel *kernel = load_hot();
    for (unsigned round = 0; round < 2; round++) {
        memory.longs[0] = memory.longs[31] = 0;
        simt_unit_start(unit, code, kernel, &launch, 0, 100);
        while (simt_unit_run(unit, &test_memory, &yield).status == HEDDLE_STATUS_PENDING)
            continue;
        ck_assert_uint_eq(memory.longs[0], UINT32_MAX);
        ck_assert_uint_eq(memory.longs[31], 30);
        await_translations(2);
    }
    ck_assert_uint_eq(unit->runner.translation->reply.point_count, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tiering");
    TCase *tiers = tcase_create("tiers");

    tcase_add_checked_fixture(tiers, open_card, NULL);
    tcase_add_test(tiers, only_a_hot_kernel_is_translated);
    tcase_add_test(tiers, changed_code_and_other_shapes_have_their_own_translations);
    tcase_add_test(tiers, old_translations_are_dropped);
    tcase_add_test(tiers, an_endless_loop_is_taken_over_and_still_yields);
    tcase_add_test(tiers, a_guard_that_keeps_failing_is_given_up);
    suite_add_tcase(suite, tiers);
    return suite;
}
