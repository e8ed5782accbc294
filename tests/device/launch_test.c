// SPDX-License-Identifier: MIT
/* The dispatcher: ranges, resources, code and faults. tests/isa has the instructions. */
#include "tests/device/embedded.h"

static const struct range {
    __u64 offset[3], size[3];
    __u32 group[3], dimensions, max_units;
} ranges[] = {
    {{0, 0, 0}, {1, 1, 1}, {1, 1, 1}, 1, 0},       {{9, 0, 0}, {5000, 1, 1}, {1, 1, 1}, 1, 0},
    {{0, 0, 0}, {4097, 1, 1}, {1024, 1, 1}, 1, 0}, {{0, 0, 0}, {10, 1, 1}, {64, 1, 1}, 1, 0},
    {{3, 5, 0}, {100, 37, 1}, {16, 16, 1}, 2, 0},  {{1, 2, 3}, {13, 11, 7}, {4, 3, 2}, 3, 0},
    {{0, 0, 7}, {20, 20, 20}, {5, 5, 5}, 3, 1},    {{0, 0, 0}, {300, 200, 1}, {7, 9, 1}, 2, 999},
};

START_TEST(each_work_item_runs_once)
{
    const struct range *range = &ranges[_i];
    union heddle_packet packet = launch_packet(KERNEL_IDS, 0, 0, VRAM_VA, 0);
    uint64_t groups = 1, n = 0;

    for (unsigned d = 0; d < 3; d++) {
        packet.launch.global_offset[d] = range->offset[d];
        packet.launch.global_size[d] = range->size[d];
        packet.launch.group_size[d] = range->group[d];
        groups *= (range->size[d] + range->group[d] - 1) / range->group[d];
    }
    packet.launch.dimensions = range->dimensions;
    packet.launch.max_compute_units = range->max_units;
    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_OK);

    for (; n < range->size[0] * range->size[1] * range->size[2]; n++) {
        uint64_t x = range->offset[0] + n % range->size[0];
        uint64_t y = range->offset[1] + n / range->size[0] % range->size[1];
        uint64_t z = range->offset[2] + n / range->size[0] / range->size[1];

        if (vram_read(VRAM_DATA + 8 * n) != (x | y << 16 | z << 32))
            ck_abort_msg("work-item %lu, %lu, %lu is wrong", x, y, z);
    }
    ck_assert_uint_eq(vram_read(VRAM_DATA + 8 * n), 0);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_PROGRESS(0)), groups);
}
END_TEST

START_TEST(a_kernel_works_on_guest_ram)
{
    dma_by_page = _i;
    check_that_a_launch_works();
}
END_TEST

static union heddle_packet mirror_packet(uint32_t group, uint32_t local, uint32_t private)
{
    union heddle_packet packet = launch_packet(KERNEL_MIRROR, 3 * group, group, VRAM_VA, 0);

    packet.launch.local_size = local;
    packet.launch.private_size = private;
    return packet;
}

static void check_mirror(uint32_t group, uint32_t local, uint32_t private)
{
    ck_assert_uint_eq(run(mirror_packet(group, local, private)), HEDDLE_STATUS_OK);
    for (uint64_t id = 0; id < 3 * group; id++)
        ck_assert_uint_eq(vram_read(VRAM_DATA + 8 * id),
                          id / group * group + group - 1 - id % group);
}

START_TEST(the_advertised_resources_can_be_used)
{
    const uint32_t group = reg_read(HEDDLE_REG_MAX_GROUP_SIZE);

    check_mirror(100, 800, 16);
    check_mirror(group, reg_read(HEDDLE_REG_LOCAL_SIZE), 16);
    check_mirror(2, 16, reg_read(HEDDLE_REG_PRIVATE_SIZE));
    check_mirror(group, 8 * group, reg_read(HEDDLE_REG_GROUP_PRIVATE_SIZE) / group);
}
END_TEST

START_TEST(more_than_that_is_refused)
{
    const uint32_t group = reg_read(HEDDLE_REG_MAX_GROUP_SIZE);
    union heddle_packet packets[] = {
        mirror_packet(group + 1, 16384, 16),
        mirror_packet(1, reg_read(HEDDLE_REG_LOCAL_SIZE) + 1, 16),
        mirror_packet(1, 8, reg_read(HEDDLE_REG_PRIVATE_SIZE) + 16),
        mirror_packet(group, 8 * group, reg_read(HEDDLE_REG_GROUP_PRIVATE_SIZE) / group + 16),
        mirror_packet(1, 8, 16),
    };

    /* The product of these wraps around to zero. */
    packets[4].launch.dimensions = 3;
    packets[4].launch.group_size[0] = 4;
    packets[4].launch.group_size[1] = packets[4].launch.group_size[2] = 1u << 31;
    for (unsigned i = 0; i < COUNT_OF(packets); i++)
        ck_assert_uint_eq(run(packets[i]), HEDDLE_STATUS_NO_RESOURCES);
}
END_TEST

static const struct {
    uint64_t address;
    uint32_t kernel;
    enum heddle_status status;
} faults[] = {
    {STRAY_VA + 8, KERNEL_LOAD, HEDDLE_STATUS_READ_FAULT},
    {0, KERNEL_LOAD, HEDDLE_STATUS_READ_FAULT},
    {HEDDLE_VA_LOCAL, KERNEL_LOAD, HEDDLE_STATUS_READ_FAULT},
    {UINT64_MAX - 7, KERNEL_STORE, HEDDLE_STATUS_WRITE_FAULT},
    {CODE_VA, KERNEL_STORE, HEDDLE_STATUS_WRITE_FAULT},
    {CODE_VA, KERNEL_ATOMIC, HEDDLE_STATUS_WRITE_FAULT},
    {VRAM_VA + 4, KERNEL_ATOMIC, HEDDLE_STATUS_MISALIGNED},
    {0, KERNEL_TRAP, HEDDLE_STATUS_TRAP},
    {0, KERNEL_ILLEGAL, HEDDLE_STATUS_ILLEGAL_INSTRUCTION},
};

START_TEST(a_fault_is_located_and_ends_only_its_job)
{
    union heddle_packet packet =
        launch_packet(faults[_i].kernel, 2000, 64, faults[_i].address, 777);
    const struct heddle_fault *fault = &record_of(packet)->fault;

    ck_assert_uint_eq(run(packet), faults[_i].status);
    ck_assert_uint_eq(fault->address, faults[_i].address);
    ck_assert_uint_eq(fault->pc, faults[_i].kernel + ACT_OFFSET);
    ck_assert_uint_eq(fault->global_id[0], 777);
    check_that_a_launch_works();
}
END_TEST

START_TEST(a_fault_ends_a_vast_launch)
{
    ck_assert_uint_eq(run(launch_packet(KERNEL_TRAP, UINT64_MAX, 32, 0, 5)), HEDDLE_STATUS_TRAP);
}
END_TEST

START_TEST(code_must_be_executable)
{
    union heddle_packet data = launch_packet(KERNEL_EMPTY, 1, 1, 0, 0);
    union heddle_packet overlong = launch_packet(KERNEL_EMPTY, 1, 1, 0, 0);

    data.launch.code = VRAM_VA;
    ck_assert_uint_eq(run(data), HEDDLE_STATUS_FETCH_FAULT);
    ck_assert_uint_eq(record_of(data)->fault.address, VRAM_VA);
    overlong.launch.code_size = HEDDLE_MAX_CODE_SIZE;
    ck_assert_uint_eq(run(overlong), HEDDLE_STATUS_FETCH_FAULT);
    ck_assert_uint_eq(record_of(overlong)->fault.address, CODE_VA + HEDDLE_PAGE_SIZE);
}
END_TEST

#define NOP         0x00000013
#define JUMP_A_PAGE 0x0000106f
#define EXIT        0x0000100b
#define EBREAK      0x00100073

static enum heddle_status run_code(const uint32_t *words, uint32_t size)
{
    union heddle_packet packet = launch_packet(0, 40, 40, 0, 0);

    memcpy(vram + VRAM_DATA, words, size);
    packet.launch.code = STRAY_VA;
    packet.launch.code_size = size;
    return run(packet);
}

START_TEST(code_is_read_for_each_launch)
{
    map(STRAY_VA, VRAM_DATA, HEDDLE_PAGE_SIZE, HEDDLE_PTE_READ | HEDDLE_PTE_EXEC);
    ck_assert_uint_eq(run_code((uint32_t[]){NOP, EXIT}, 8), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(run_code((uint32_t[]){NOP, EBREAK}, 8), HEDDLE_STATUS_TRAP);
    ck_assert_uint_eq(run_code((uint32_t[]){NOP, NOP}, 8), HEDDLE_STATUS_FETCH_FAULT);
}
END_TEST

/* The kernel jumps to the second of three pages, and never comes to the third. */
static union heddle_packet write_module(void)
{
    union heddle_packet packet = launch_packet(0, 40, 40, 0, 0);

    map(STRAY_VA, VRAM_DATA, 3 * HEDDLE_PAGE_SIZE, HEDDLE_PTE_READ | HEDDLE_PTE_EXEC);
    memcpy(vram + VRAM_DATA, &(uint32_t){JUMP_A_PAGE}, sizeof(uint32_t));
    memcpy(vram + VRAM_DATA + HEDDLE_PAGE_SIZE, &(uint32_t){EXIT}, sizeof(uint32_t));
    packet.launch.code = STRAY_VA;
    packet.launch.code_size = 3 * HEDDLE_PAGE_SIZE;
    return packet;
}

START_TEST(a_launch_sees_what_a_copy_or_a_kernel_did_to_its_code)
{
    const uint64_t word = VRAM_VA + HEDDLE_PAGE_SIZE;
    union heddle_packet packet = write_module();

    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(run(copy_packet(word, place(&(uint32_t){EBREAK}, 4), 4)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_TRAP);
    ck_assert_uint_eq(record_of(packet)->fault.pc, HEDDLE_PAGE_SIZE);

    /* The work-item whose id is the second argument stores that. */
    ck_assert_uint_eq(run(launch_packet(KERNEL_STORE, EXIT + 1, 64, word, EXIT)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_OK);
}
END_TEST

START_TEST(a_known_module_must_still_be_executable)
{
    union heddle_packet packet = write_module();

    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_OK);
    unmap(STRAY_VA + 2 * HEDDLE_PAGE_SIZE, HEDDLE_PAGE_SIZE);
    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_FETCH_FAULT);
    ck_assert_uint_eq(record_of(packet)->fault.address, STRAY_VA + 2 * HEDDLE_PAGE_SIZE);
}
END_TEST

START_TEST(a_group_for_each_unit_is_resident_at_once)
{
    card_create(_i);
    driver_start();
    ck_assert_uint_eq(run(launch_packet(KERNEL_MEET, COMPUTE_UNITS, 1, VRAM_VA, COMPUTE_UNITS)),
                      HEDDLE_STATUS_OK);
    ck_assert_uint_eq(vram_read(VRAM_DATA), COMPUTE_UNITS);
    card_destroy();
}
END_TEST

START_TEST(a_launch_keeps_to_its_share_of_the_units)
{
    union heddle_packet packet = launch_packet(KERNEL_MEET, 4 * 64, 64, VRAM_VA, UINT64_MAX);

    packet.launch.max_compute_units = 2;
    create_queue(1, 1);
    submit(1, packet);
    while (vram_read(VRAM_DATA) < 2 * 32)
        wait_for("the work-groups");
    /* While these run, the first launch has many turns in which to overstep. */
    for (unsigned i = 0; i < 20; i++)
        ck_assert_uint_eq(run(launch_packet(KERNEL_EMPTY, 64, 1, 0, 0)), HEDDLE_STATUS_OK);
    ck_assert_uint_le(vram_read(VRAM_DATA), 2 * 64);
}
END_TEST

START_TEST(launches_beyond_the_memory_budget_wait_their_turn)
{
    const uint32_t group = reg_read(HEDDLE_REG_MAX_GROUP_SIZE), queues = 20;

    for (unsigned queue = 1; queue <= queues; queue++) {
        union heddle_packet packet = launch_packet(KERNEL_EMPTY, group, group, 0, 0);

        packet.launch.private_size = reg_read(HEDDLE_REG_GROUP_PRIVATE_SIZE) / group;
        create_queue(queue, 1);
        push_job(queue, &packet, 1, 0);
    }
    for (unsigned queue = 1; queue <= queues; queue++)
        ring_doorbell(queue);
    for (unsigned queue = 1; queue <= queues; queue++)
        ck_assert_uint_eq(finish(queue), HEDDLE_STATUS_OK);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("launch");
    TCase *tests = add_running_case(suite, "launch");
    TCase *threads = tcase_create("threads");

    tcase_add_loop_test(tests, each_work_item_runs_once, 0, COUNT_OF(ranges));
    tcase_add_loop_test(tests, a_kernel_works_on_guest_ram, 0, 2);
    tcase_add_test(tests, the_advertised_resources_can_be_used);
    tcase_add_test(tests, more_than_that_is_refused);
    tcase_add_loop_test(tests, a_fault_is_located_and_ends_only_its_job, 0, COUNT_OF(faults));
    tcase_add_test(tests, a_fault_ends_a_vast_launch);
    tcase_add_test(tests, code_must_be_executable);
    tcase_add_test(tests, code_is_read_for_each_launch);
    tcase_add_test(tests, a_launch_sees_what_a_copy_or_a_kernel_did_to_its_code);
    tcase_add_test(tests, a_known_module_must_still_be_executable);
    tcase_add_test(tests, a_launch_keeps_to_its_share_of_the_units);
    tcase_add_test(tests, launches_beyond_the_memory_budget_wait_their_turn);
    tcase_add_loop_test(threads, a_group_for_each_unit_is_resident_at_once, 0, COMPUTE_UNITS + 2);
    suite_add_tcase(suite, threads);
    return suite;
}
