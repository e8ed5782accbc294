// SPDX-License-Identifier: MIT
/* Work that crosses the bus: DMA, its refusal, and resets and unplugging while the card is busy. */
#include "tests/qtest/card.h"

/* Intel's IOMMU, and the few of its registers that turn it on. */
#define VTD_BASE           UINT64_C(0xfed90000)
#define VTD_COMMAND        (VTD_BASE + 0x18)
#define VTD_SET_ROOT_TABLE (1u << 30)
#define VTD_TRANSLATE      (1u << 31)
#define VTD_ROOT_TABLE     (VTD_BASE + 0x20)
#define VTD_FAULT_STATUS   (VTD_BASE + 0x34)
#define VTD_FAULT_PENDING  2u

/* QEMU wants an IOMMU before the devices behind it. */
static const char *const machines[] = {
    CARD_DEVICE " -trace heddle_bad_dma",
    "-device intel-iommu " CARD_DEVICE " -trace heddle_bad_dma",
};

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
static const uint64_t not_ram[] = {REGS_BASE, MSIX_BASE, VRAM_BASE, GUEST_RAM_SIZE};

START_TEST(dma_reaches_only_ram)
{
    start(machines[0]);
    map(STRAY_VA, not_ram[_i], HEDDLE_PAGE_SIZE, READ_WRITE | HEDDLE_PTE_HOST);

    /* Had these zeroes arrived, they would have stopped the card, or its interrupts or tables. */
    ck_assert_uint_eq(run(copy_packet(STRAY_VA, RAM_VA + INPUT, HEDDLE_PAGE_SIZE)),
                      HEDDLE_STATUS_DMA_ERROR);
    ck_assert_uint_eq(run(copy_packet(RAM_VA + OUTPUT, STRAY_VA, 8)), HEDDLE_STATUS_DMA_ERROR);
    ck_assert_uint_eq(ram_word(OUTPUT), 0);
    check_that_a_launch_works();
    qemu_stop();
}
END_TEST

static void check_that_dma_is_refused(void)
{
    guest_ram[INPUT] = 1;
    submit(0, copy_packet(RAM_VA + OUTPUT, RAM_VA + INPUT, 8));
    while (!strstr(qemu_log(), "heddle_bad_dma"))
        wait_for("the refusal");
    ck_assert_int_eq(heddle_hw_stop(&card), 0);
    ck_assert_uint_eq(ram_word(OUTPUT), 0);
    ck_assert_uint_eq(rings[0].shared->completed, 0);
}

START_TEST(dma_needs_bus_mastering)
{
    start(machines[0]);
    card_set_bus_master(false);
    check_that_dma_is_refused();

    card_set_bus_master(true);
    driver_restart();
    check_that_a_launch_works();
    qemu_stop();
}
END_TEST

START_TEST(dma_obeys_the_iommu)
{
    const uint64_t empty_table = 32 * MIB;
    start(machines[1]);
    bus_write64(VTD_ROOT_TABLE, empty_table);
    bus_write32(VTD_COMMAND, VTD_SET_ROOT_TABLE);
    bus_write32(VTD_COMMAND, VTD_TRANSLATE);
    check_that_dma_is_refused();
    ck_assert(bus_read32(VTD_FAULT_STATUS) & VTD_FAULT_PENDING);
    qemu_stop();
}
END_TEST

static void reset_machine(void)
{
    qmp("system_reset", "");
    while (config_read(ROOT_PORT, PCI_COMMAND, 2) != 0)
        wait_for("the machine's reset");
}

static void reset_bus(void)
{
    config_write(ROOT_PORT, PCI_BRIDGE_CONTROL, 2, PCI_BRIDGE_CTL_BUS_RESET);
    config_write(ROOT_PORT, PCI_BRIDGE_CONTROL, 2, 0);
}

static void (*const resets[])(void) = {card_function_reset, reset_bus, reset_machine};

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
    tcase_add_loop_test(work, dma_reaches_only_ram, 0, COUNT_OF(not_ram));
    tcase_add_test(work, dma_needs_bus_mastering);
    tcase_add_test(work, dma_obeys_the_iommu);
    tcase_add_loop_test(work, a_reset_ends_work_and_keeps_vram, 0, 6);
    tcase_add_loop_test(work, a_busy_card_can_be_unplugged, 0, 2);
    tcase_add_loop_test(work, qemu_quits_with_a_busy_card, 0, 2);

    Suite *suite = suite_create("bus");
    suite_add_tcase(suite, work);
    return suite;
}
