// SPDX-License-Identifier: MIT
/* Launches that recover from page faults, through the whole card. tests/isa has the engines. */
#include "tests/device/embedded.h"
#include "uapi/heddle_inspection.h"

#define PAGE  HEDDLE_PAGE_SIZE
#define PAGES 16
#define ITEMS (PAGES * PAGE / sizeof(uint64_t))
/* In VRAM, beyond what the driver maps by itself. */
#define BUFFER (64 * MIB)

static const char *const cards[] = {"engine=interp", "engine=jit", "clock=model"};

static void start_card(const char *options)
{
    const char *error = card_try_create((struct heddle_model_config){
        .compute_units = COMPUTE_UNITS, .threads = 2, .vram_size = VRAM_SIZE, .options = options});

    ck_assert_msg(!error, "%s", error);
    driver_start();
    /* Keeps the page table in use, as this driver has few and takes none back. */
    map(STRAY_VA + MIB, BUFFER + MIB, PAGE, HEDDLE_PTE_READ);
}

static void enable_faults(unsigned queue)
{
    ck_assert_int_eq(heddle_hw_faults_enable(&card, queue), 0);
}

static void resolve(unsigned queue, uint64_t number, bool repaired)
{
    ck_assert_int_eq(heddle_hw_fault_resolve(&card, queue, number, repaired), 0);
}

/* False once queue 0 has finished so many jobs instead. */
static bool next_fault(uint64_t jobs, struct heddle_ring_fault *fault)
{
    while (READ_ONCE(rings[0].shared->completed) < jobs) {
        if (heddle_ring_take_fault(&rings[0], fault))
            return true;
        wait_for("a fault, or the job's end");
    }
    return false;
}

/* Runs a packet with the last fault's page alone at STRAY_VA. Returns how many faults there were.
 */
static unsigned run_on_one_page(union heddle_packet packet, uint64_t buffer, uint64_t flags)
{
    const uint64_t jobs = READ_ONCE(rings[0].shared->completed) + 1;
    struct heddle_ring_fault fault;
    unsigned count = 0;

    enable_faults(0);
    submit(0, packet);
    for (; next_fault(jobs, &fault); count++) {
        uint64_t offset = (fault.address - STRAY_VA) & -PAGE;

        ck_assert_uint_lt(offset, PAGES * PAGE);
        unmap(STRAY_VA, PAGES * PAGE);
        map(STRAY_VA + offset, buffer + offset, PAGE, READ_WRITE | flags);
        resolve(0, fault.number, true);
    }
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
    return count;
}

START_TEST(each_addition_is_done_once)
{
    start_card(cards[_i]);
    ck_assert_uint_ge(run_on_one_page(launch_packet(KERNEL_SQUARES, ITEMS, 96, STRAY_VA, 3), OUTPUT,
                                      HEDDLE_PTE_HOST),
                      PAGES);
    for (uint64_t id = 0; id < ITEMS; id++)
        ck_assert_uint_eq(ram_word(OUTPUT + 8 * id), 3 * id * id);
}
END_TEST

/* The page is taken away again and again while they wait. */
START_TEST(resident_groups_still_meet)
{
    struct heddle_ring_fault fault;

    start_card(cards[_i]);
    enable_faults(0);
    submit(0, launch_packet(KERNEL_MEET, COMPUTE_UNITS * 64, 64, STRAY_VA, COMPUTE_UNITS * 64 + 1));
    for (unsigned round = 0; round < 20 || vram_read(BUFFER) < COMPUTE_UNITS * 64; round++) {
        fault = take_fault(0);
        map(STRAY_VA, BUFFER, PAGE, READ_WRITE);
        resolve(0, fault.number, true);
        wait_for("the work-groups");
        unmap(STRAY_VA, PAGE);
    }
    fault = take_fault(0);
    ck_assert_uint_eq(vram_read(BUFFER), COMPUTE_UNITS * 64);
    vram_write(BUFFER, COMPUTE_UNITS * 64 + 1);
    map(STRAY_VA, BUFFER, PAGE, READ_WRITE);
    resolve(0, fault.number, true);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
}
END_TEST

START_TEST(a_bad_address_gives_the_ordinary_record)
{
    static const uint32_t kernels[] = {KERNEL_LOAD, KERNEL_STORE, KERNEL_ATOMIC};

    start_card(cards[_i]);
    enable_faults(0);
    for (unsigned i = 0; i < COUNT_OF(kernels); i++) {
        const union heddle_packet packet = launch_packet(kernels[i], 2000, 64, STRAY_VA + 8, 777);
        const struct heddle_fault wanted = {STRAY_VA + 8, kernels[i] + ACT_OFFSET, {777}};

        submit(0, packet);
        ck_assert_uint_eq(take_fault(0).address, STRAY_VA + 8);
        resolve(0, i + 1, false);
        ck_assert_uint_eq(finish(0), i ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_READ_FAULT);
        ck_assert(!memcmp(&record_of(packet)->fault, &wanted, sizeof(wanted)));
    }
}
END_TEST

/* The next launch gets the same compute unit. */
START_TEST(a_parked_launch_can_be_aborted)
{
    start_card(cards[_i]);
    enable_faults(0);
    submit(0, launch_packet(KERNEL_SQUARES, ITEMS, 64, STRAY_VA, 1));
    take_fault(0);
    ck_assert_int_eq(heddle_hw_job_abort(&card, 0, 0), 0);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_ABORTED);
    map(STRAY_VA, BUFFER, PAGES * PAGE, READ_WRITE);
    check_that_a_launch_works();
    for (uint64_t id = 0; id < ITEMS; id++)
        ck_assert_uint_eq(vram_read(BUFFER + 8 * id), 0);
}
END_TEST

static union heddle_packet profiled_packet(uint64_t inspection)
{
    union heddle_packet packet = launch_packet(KERNEL_SQUARES, ITEMS, 96, STRAY_VA, 3);

    packet.launch.tool = HEDDLE_TOOL_PROFILER;
    packet.launch.inspection = inspection;
    packet.launch.max_rows = 64;
    return packet;
}

/* In VRAM, and in host memory, which costs more. */
START_TEST(faults_change_no_count_and_no_modelled_time)
{
    const uint64_t buffer = _i ? OUTPUT : BUFFER, flags = _i ? HEDDLE_PTE_HOST : 0;
    union heddle_packet timed[2];

    start_card(cards[2]);
    for (unsigned i = 0; i < COUNT_OF(timed); i++)
        timed[i] = launch_packet(KERNEL_SQUARES, ITEMS, 96, STRAY_VA, 3);
    map(STRAY_VA, buffer, PAGES * PAGE, READ_WRITE | flags);
    ck_assert_uint_eq(run(timed[0]), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(run(profiled_packet(VRAM_VA)), HEDDLE_STATUS_OK);
    unmap(STRAY_VA, PAGES * PAGE);
    ck_assert_uint_ge(run_on_one_page(timed[1], buffer, flags), PAGES);
    ck_assert_uint_ge(run_on_one_page(profiled_packet(VRAM_VA + MIB), buffer, flags), PAGES - 1);

    ck_assert_uint_gt(record_of(timed[0])->cost_ns, 0);
    ck_assert_uint_eq(record_of(timed[1])->cost_ns, record_of(timed[0])->cost_ns);
    ck_assert_uint_gt(((struct heddle_inspection *)(vram + VRAM_DATA))->row_count, 0);
    ck_assert(!memcmp(vram + VRAM_DATA, vram + VRAM_DATA + MIB, MIB));
}
END_TEST

/* Between them, they hold more than all of the budget for running launches. */
START_TEST(parked_launches_leave_memory_for_others)
{
    const unsigned queues = 20;

    start_card(cards[0]);

    const uint32_t group = reg_read(HEDDLE_REG_MAX_GROUP_SIZE);
    for (unsigned queue = 1; queue <= queues; queue++) {
        union heddle_packet packet = launch_packet(KERNEL_LOAD, group, group, STRAY_VA, 0);

        packet.launch.private_size = reg_read(HEDDLE_REG_GROUP_PRIVATE_SIZE) / group;
        create_queue(queue, 1);
        enable_faults(queue);
        submit(queue, packet);
        take_fault(queue);
    }
    map(STRAY_VA, BUFFER, PAGE, READ_WRITE);
    for (unsigned queue = queues; queue; queue--) {
        resolve(queue, 1, true);
        ck_assert_uint_eq(finish(queue), HEDDLE_STATUS_OK);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("paging");
    TCase *tests = tcase_create("paging");

    tcase_add_checked_fixture(tests, NULL, card_destroy);
    tcase_add_loop_test(tests, each_addition_is_done_once, 0, COUNT_OF(cards));
    tcase_add_loop_test(tests, resident_groups_still_meet, 0, COUNT_OF(cards));
    tcase_add_loop_test(tests, a_bad_address_gives_the_ordinary_record, 0, COUNT_OF(cards));
    tcase_add_loop_test(tests, a_parked_launch_can_be_aborted, 0, COUNT_OF(cards));
    tcase_add_loop_test(tests, faults_change_no_count_and_no_modelled_time, 0, 2);
    tcase_add_test(tests, parked_launches_leave_memory_for_others);
    suite_add_tcase(suite, tests);
    return suite;
}
