// SPDX-License-Identifier: MIT
/* Work that crosses the bus: DMA, its refusal, and resets and unplugging while the card is busy. */
#include "tests/qtest/iommu.h"

static const char *const machines[] = {CARD_DEVICE, IOMMU_DEVICE " " CARD_DEVICE};

static void start(const char *machine)
{
    card_start(machine);
    driver_start();
}

START_TEST(copies_go_to_vram_and_back)
{
    const size_t size = 3 * MIB + 5;
    start(machines[_i]);
    for (size_t i = 0; i < size; i++)
        guest_ram[INPUT + i] = 1 + i % 251;

    ck_assert_uint_eq(run(copy_packet(VRAM_VA, RAM_VA + INPUT, size)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(vram_read(VRAM_DATA), 0x0807060504030201);
    ck_assert_uint_eq(run(copy_packet(RAM_VA + OUTPUT + 1, VRAM_VA, size)), HEDDLE_STATUS_OK);
    ck_assert_int_eq(memcmp(guest_ram + OUTPUT + 1, guest_ram + INPUT, size), 0);
    ck_assert_uint_eq(guest_ram[OUTPUT] | guest_ram[OUTPUT + 1 + size], 0);
    qemu_stop();
}
END_TEST

START_TEST(a_kernel_works_on_guest_ram)
{
    start(machines[_i]);
    check_that_a_launch_works();
    qemu_stop();
}
END_TEST

/* The card's own three BARs, and a hole just past RAM. */
static const struct {
    uint64_t address;
    const char *complaint;
} not_ram[] = {
    {REGS_BASE, "write to bus address 0xe0000000 failed: it is neither RAM nor"},
    {MSIX_BASE, "write to bus address 0xe0100000 failed: it is neither RAM nor"},
    {VRAM_BASE, "write to bus address 0x1000000000 failed: it is the card's own VRAM"},
    {GUEST_RAM_SIZE, "write to bus address 0x4000000 failed: it is neither RAM nor"},
};

START_TEST(dma_reaches_only_ram)
{
    start(machines[_i % 2]);
    map(STRAY_VA, not_ram[_i / 2].address, HEDDLE_PAGE_SIZE, READ_WRITE | HEDDLE_PTE_HOST);

    /* Had these zeroes arrived, they would have stopped the card, or its interrupts or tables. */
    ck_assert_uint_eq(run(copy_packet(STRAY_VA, RAM_VA + INPUT, HEDDLE_PAGE_SIZE)),
                      HEDDLE_STATUS_DMA_ERROR);
    expect_complaint(not_ram[_i / 2].complaint);
    ck_assert_uint_eq(run(copy_packet(RAM_VA + OUTPUT, STRAY_VA, 8)), HEDDLE_STATUS_DMA_ERROR);
    ck_assert_uint_eq(ram_word(OUTPUT), 0);
    check_that_a_launch_works();
    qemu_stop();
}
END_TEST

static void check_that_dma_is_refused(const char *complaint)
{
    guest_ram[INPUT] = 1;
    submit(0, copy_packet(RAM_VA + OUTPUT, RAM_VA + INPUT, 8));
    expect_complaint(complaint);
    ck_assert_int_eq(heddle_hw_stop(&card), 0);
    ck_assert_uint_eq(ram_word(OUTPUT), 0);
    ck_assert_uint_eq(rings[0].shared->completed, 0);
}

START_TEST(dma_needs_bus_mastering)
{
    start(machines[0]);
    card_set_bus_master(false);
    check_that_dma_is_refused("a DMA read from bus address 0x100000 failed: bus mastering is off");

    card_set_bus_master(true);
    driver_restart();
    check_that_a_launch_works();
    qemu_stop();
}
END_TEST

START_TEST(dma_obeys_the_iommu)
{
    start(machines[1]);
    iommu_enable();
    check_that_dma_is_refused("bus address 0x100000 failed: the IOMMU refuses it");
    ck_assert(iommu_has_faulted());
    qemu_stop();
}
END_TEST

/* The chipset's ACPI registers, as far as S3 needs them. */
#define LPC_BRIDGE  0x0f8
#define LPC_PM_BASE 0x40
#define LPC_ACPI    0x44
#define ACPI_ENABLE 0x80
#define PM_BASE     0x600
#define PM_CONTROL  (PM_BASE + 4)
#define ENTER_S3    0x2400

static void sleep_and_wake(void)
{
    config_write(LPC_BRIDGE, LPC_PM_BASE, 4, PM_BASE | 1);
    config_write(LPC_BRIDGE, LPC_ACPI, 1, ACPI_ENABLE);
    qtest("outw %#x %#x", PM_CONTROL, ENTER_S3);
    while (!strstr(qmp("query-status", ""), "suspended"))
        wait_for("the machine to sleep");
    qmp("system_wakeup", "");
}

static void reset_machine(bool through_s3)
{
    if (through_s3)
        sleep_and_wake();
    else
        qmp("system_reset", "");
    while (config_read(ROOT_PORT, PCI_COMMAND, 2) != 0)
        wait_for("the machine's reset");
}

static void reset_bus(void)
{
    config_write(ROOT_PORT, PCI_BRIDGE_CONTROL, 2, PCI_BRIDGE_CTL_BUS_RESET);
    config_write(ROOT_PORT, PCI_BRIDGE_CONTROL, 2, 0);
}

static void (*const resets[])(void) = {card_function_reset, reset_bus};

START_TEST(a_reset_ends_work_and_keeps_vram)
{
    start(machines[_i % 2]);
    start_endless_launch(0);
    resets[_i / 2]();

    card_configure();
    wait_for_state(HEDDLE_FW_STOPPED);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MBOX_REQUEST), 0);

    /* The page tables and the kernel are not written again. A survivor would spoil the sums. */
    driver_restart();
    check_that_a_launch_works();
    expect_no_complaint();
    qemu_stop();
}
END_TEST

START_TEST(a_reset_of_the_machine_loses_vram)
{
    start(machines[0]);
    vram_write(VRAM_DATA, 42);
    start_endless_launch(0);
    reset_machine(_i);

    card_configure();
    wait_for_state(HEDDLE_FW_STOPPED);
    ck_assert_uint_eq(vram_read(VRAM_DATA), 0);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MBOX_REQUEST), 0);
    boot_firmware();
    expect_no_complaint();
    qemu_stop();
}
END_TEST

/* As Linux does, this takes the bus away before the reset. The kernel is still running then. */
START_TEST(a_hung_card_is_reset_without_complaint)
{
    start(CARD_DEVICE " -trace heddle_bad_dma");
    start_endless_launch(0);
    qmp("qom-set", "'path': 'card', 'property': 'inject', 'value': 'card-hang'");
    reg_write(HEDDLE_REG_CP_CONTROL, HEDDLE_CP_STOP);
    card_set_bus_master(false);
    while (!strstr(qemu_log(), "heddle_bad_dma"))
        wait_for("the refusal");
    card_function_reset();
    card_configure();
    driver_restart();
    expect_no_complaint();
    qemu_stop();
}
END_TEST

START_TEST(the_mover_crosses_the_bus)
{
    const uint32_t size = 16 * MIB;
    const struct heddle_move in = {VRAM_DATA, INPUT, size, 0};
    const struct heddle_move out = {VRAM_DATA, OUTPUT, size, HEDDLE_MOVE_TO_HOST};

    card_start(machines[_i]);
    if (_i) {
        iommu_map(0, 0);
        iommu_enable();
    }
    for (size_t i = 0; i < size; i++)
        guest_ram[INPUT + i] = 1 + i % 251;
    ck_assert_int_eq(heddle_hw_move(&card, place_moves(&in, 1), 1), 0);
    wait_for_interrupt(HEDDLE_IRQ_FIRMWARE);
    ck_assert_uint_eq(vram_read(VRAM_DATA), 0x0807060504030201);
    ck_assert_int_eq(heddle_hw_move(&card, place_moves(&out, 1), 1), 0);
    ck_assert_int_eq(memcmp(guest_ram + OUTPUT, guest_ram + INPUT, size), 0);
    qemu_stop();
}
END_TEST

/* The kernel has counted itself in, and waits for a second arrival. A restart would count again. */
START_TEST(a_suspended_kernel_outlasts_d3hot)
{
    start(machines[0]);
    const unsigned power = find_capability(CARD, PCI_CAP_ID_PM) + PCI_PM_CTRL;
    submit(0, launch_packet(KERNEL_MEET, 1, 1, RAM_VA + OUTPUT, 10));
    while (!ram_word(OUTPUT))
        wait_for("the kernel to start");

    ck_assert_int_eq(heddle_hw_queue_suspend(&card, 0), 0);
    card_set_bus_master(false);
    config_write(CARD, power, 2, 3);
    guest_ram[OUTPUT] = 10;
    config_write(CARD, power, 2, 0);
    card_set_bus_master(true);
    ck_assert_int_eq(heddle_hw_queue_resume(&card, 0), 0);

    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(ram_word(OUTPUT), 10);
    qemu_stop();
}
END_TEST

START_TEST(a_busy_card_can_be_unplugged)
{
    start(machines[_i]);
    start_endless_launch(0);
    card_unplug();
    ck_assert_ptr_null(strstr(qmp("qom-list", "'path': '/machine/peripheral'"), "\"card\""));

    uint64_t last = ram_word(OUTPUT + 8);
    ck_assert_ptr_nonnull(
        strstr(qmp("device_add", "'driver': 'heddle', 'bus': 'bridge'"), "return"));
    ck_assert_uint_eq(ram_word(OUTPUT + 8), last);
    expect_no_complaint();
    qemu_stop();
}
END_TEST

START_TEST(qemu_quits_with_a_busy_card)
{
    start(machines[_i]);
    start_endless_launch(0);
    qemu_stop();
}
END_TEST

Suite *test_suite(void)
{
    TCase *work = tcase_create("work");
    tcase_add_loop_test(work, copies_go_to_vram_and_back, 0, 2);
    tcase_add_loop_test(work, a_kernel_works_on_guest_ram, 0, 2);
    tcase_add_loop_test(work, dma_reaches_only_ram, 0, 2 * COUNT_OF(not_ram));
    tcase_add_test(work, dma_needs_bus_mastering);
    tcase_add_test(work, dma_obeys_the_iommu);
    tcase_add_loop_test(work, a_reset_ends_work_and_keeps_vram, 0, 4);
    tcase_add_loop_test(work, a_reset_of_the_machine_loses_vram, 0, 2);
    tcase_add_test(work, a_hung_card_is_reset_without_complaint);
    tcase_add_loop_test(work, the_mover_crosses_the_bus, 0, 2);
    tcase_add_test(work, a_suspended_kernel_outlasts_d3hot);
    tcase_add_loop_test(work, a_busy_card_can_be_unplugged, 0, 2);
    tcase_add_loop_test(work, qemu_quits_with_a_busy_card, 0, 2);

    Suite *suite = suite_create("bus");
    suite_add_tcase(suite, work);
    return suite;
}
