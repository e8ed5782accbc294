// SPDX-License-Identifier: MIT
/*
 * Seeded random programs give the same bits on every engine, whatever pages go missing. For a
 * longer run, set HEDDLE_TEST_SEEDS to how many of each flavour; a failure names its seed.
 */
#include "tests/isa/generator.h"
#include "tests/isa/pager.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_SEEDS  60
#define SEEDS_PER_TEST 10
#define LONG_EVERY     29

static union memory initial, expected;

static struct heddle_packet_launch prepare(enum flavour flavour, unsigned seed)
{
    seed_random((uint64_t)seed << 8 | flavour);
    for (size_t i = 0; i < COUNT_OF(initial.longs); i++)
        initial.longs[i] = random_bits() >> random_below(2) * random_below(64);
    scatter_pages = seed % 2;

    struct heddle_packet_launch launch = generate(flavour, seed % LONG_EVERY == LONG_EVERY - 1);
    describe_images(&initial);
    memory = initial;
    return launch;
}

static void compare(enum engine engine, struct heddle_packet_launch launch, unsigned seed)
{
    memory = initial;
    ck_assert_uint_eq(run_on(engine, launch).status, HEDDLE_STATUS_OK);
    for (size_t i = 0; i < COUNT_OF(memory.longs); i++) {
        if (memory.longs[i] != expected.longs[i])
            ck_abort_msg("seed %u, engine %u, paging %u: offset %#zx has %#lx, not %#lx", seed,
                         engine, paging, 8 * i, memory.longs[i], expected.longs[i]);
    }
}

/* No engine may fault on a page that the program does not touch, or ask to write one that it reads.
 */
static void compare_with_paging(struct heddle_packet_launch launch, unsigned seed)
{
    paging = PAGING_ON_DEMAND;
    compare(INTERPRETER, launch, seed);
    ck_assert_uint_gt(page_faults.count, 0);

    const struct page_faults needed = page_faults;
    for (enum engine engine = INTERPRETER; engine < ENGINE_COUNT; engine++) {
        paging = (seed / 2 + engine) % 4 ? PAGING_AT_RANDOM : PAGING_ONE_PAGE;
        compare(engine, launch, seed);
        for (unsigned page = 0; page < PAGE_COUNT; page++) {
            if (page_faults.wanted[page] > needed.wanted[page])
                ck_abort_msg("seed %u, engine %u: page %#x had a needless fault", seed, engine,
                             page);
        }
    }
    paging = NO_PAGING;
}

static void compare_engines(struct heddle_packet_launch launch, unsigned seed)
{
    expected = memory;
    for (enum engine engine = INTERPRETER; engine < ENGINE_COUNT; engine++)
        compare(engine, launch, seed);
    compare_with_paging(launch, seed);
}

static void run_each_item_alone(struct heddle_packet_launch launch)
{
    const __u64 *size = launch.global_size;
    struct heddle_packet_launch alone = line_launch(1, 1);

    alone.private_size = launch.private_size;
    for (uint64_t item = 0; item < size[0] * size[1] * size[2]; item++) {
        alone.global_offset[0] = launch.global_offset[0] + item % size[0];
        alone.global_offset[1] = item / size[0] % size[1];
        alone.global_offset[2] = item / size[0] / size[1];
        if (run_on(INTERPRETER, alone).status != HEDDLE_STATUS_OK)
            ck_abort_msg("work-item %lu faulted", item);
    }
}

START_TEST(divergent_lanes_act_as_if_alone)
{
    for (unsigned seed = _i * SEEDS_PER_TEST; seed < (_i + 1U) * SEEDS_PER_TEST; seed++) {
        struct heddle_packet_launch launch = prepare(SOLITARY, seed);

        run_each_item_alone(launch);
        compare_engines(launch, seed);
    }
}
END_TEST

START_TEST(engines_agree_on_barriers_and_collectives)
{
    for (unsigned seed = _i * SEEDS_PER_TEST; seed < (_i + 1U) * SEEDS_PER_TEST; seed++) {
        struct heddle_packet_launch launch = prepare(SOCIABLE, seed);

        ck_assert_uint_eq(run_on(INTERPRETER, launch).status, HEDDLE_STATUS_OK);
        compare_engines(launch, seed);
    }
}
END_TEST

START_TEST(engines_switch_lanes_at_the_same_instruction)
{
    for (unsigned seed = _i * SEEDS_PER_TEST; seed < (_i + 1U) * SEEDS_PER_TEST; seed++) {
        struct heddle_packet_launch launch = prepare(CONTENDING, seed);

        ck_assert_uint_eq(run_on(INTERPRETER, launch).status, HEDDLE_STATUS_OK);
        compare_engines(launch, seed);
    }
}
END_TEST

static void compare_fault(enum engine engine, struct heddle_packet_launch launch, unsigned seed,
                          struct simt_slice wanted)
{
    memory = initial;

    struct simt_slice got = run_on(engine, launch);
    ck_assert_msg(
        got.status == wanted.status && !memcmp(&got.fault, &wanted.fault, sizeof(got.fault)),
        "seed %u, engine %u, paging %u: status %u at pc %#llx and %#llx, not %u at %#llx and %#llx",
        seed, engine, paging, got.status, got.fault.pc, got.fault.address, wanted.status,
        wanted.fault.pc, wanted.fault.address);
}

/* With one warp, the first fault does not depend on where slices end. */
START_TEST(engines_agree_on_faults)
{
    unsigned faults = 0;

    for (unsigned seed = _i * SEEDS_PER_TEST; seed < (_i + 1U) * SEEDS_PER_TEST; seed++) {
        struct heddle_packet_launch launch = prepare(FAULTY, seed);
        uint32_t items = launch.group_size[0] * launch.group_size[1] * launch.group_size[2];

        if (items > HEDDLE_WARP_SIZE)
            memcpy(launch.group_size, (uint32_t[]){1, 1, 1}, sizeof(launch.group_size));
        if (items > HEDDLE_WARP_SIZE && launch.global_size[0] % HEDDLE_WARP_SIZE == 0)
            launch.group_size[0] = HEDDLE_WARP_SIZE;

        struct simt_slice wanted = run_on(INTERPRETER, launch);
        faults += wanted.status != HEDDLE_STATUS_OK;
        for (enum engine engine = PORTABLE_INTERPRETER; engine <= TRANSLATED_FOR_AVX2; engine++) {
            compare_fault(engine, launch, seed, wanted);
            paging = PAGING_AT_RANDOM;
            compare_fault(engine, launch, seed, wanted);
            paging = NO_PAGING;
        }
    }
    ck_assert_uint_gt(faults, 0);
}
END_TEST

Suite *test_suite(void)
{
    const char *seeds = getenv("HEDDLE_TEST_SEEDS");
    int tests = (seeds ? (int)strtol(seeds, NULL, 10) : DEFAULT_SEEDS) / SEEDS_PER_TEST;
    Suite *suite = suite_create("agreement");
    TCase *random = tcase_create("random");

    tcase_add_loop_test(random, divergent_lanes_act_as_if_alone, 0, tests);
    tcase_add_loop_test(random, engines_agree_on_barriers_and_collectives, 0, tests);
    tcase_add_loop_test(random, engines_switch_lanes_at_the_same_instruction, 0, tests / 2);
    tcase_add_loop_test(random, engines_agree_on_faults, 0, tests);
    suite_add_tcase(suite, random);
    return suite;
}
