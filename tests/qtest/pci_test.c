// SPDX-License-Identifier: MIT
/* The endpoint, with no work running: configuration space, properties, registers and interrupts. */
#include "tests/qtest/card.h"

static void start_default_card(void)
{
    card_start(CARD_DEVICE " -trace heddle_bad_*");
}

static uint32_t size_bar(unsigned bar)
{
    config_write(CARD, PCI_BASE_ADDRESS_0 + 4 * bar, 4, UINT32_MAX);
    return config_read(CARD, PCI_BASE_ADDRESS_0 + 4 * bar, 4);
}

START_TEST(identifies_itself)
{
    ck_assert_uint_eq(config_read(CARD, PCI_VENDOR_ID, 2), HEDDLE_PCI_VENDOR);
    ck_assert_uint_eq(config_read(CARD, PCI_DEVICE_ID, 2), HEDDLE_PCI_DEVICE);
    ck_assert_uint_eq(config_read(CARD, PCI_REVISION_ID, 1), HEDDLE_PCI_REVISION);
    ck_assert_uint_eq(config_read(CARD, PCI_CLASS_DEVICE, 2), HEDDLE_PCI_CLASS);
    ck_assert_uint_eq(config_read(CARD, PCI_INTERRUPT_PIN, 1), 0);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MAGIC), HEDDLE_MAGIC);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_VERSION), HEDDLE_HW_MAJOR << 16 | HEDDLE_HW_MINOR);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_COMPUTE_UNITS), 4);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_VRAM_SIZE), 1024 * MIB);
}
END_TEST

START_TEST(is_an_express_endpoint)
{
    unsigned express = find_capability(CARD, PCI_CAP_ID_EXP);
    uint32_t link = config_read(CARD, express + PCI_EXP_LNKSTA, 2);
    ck_assert_uint_eq((config_read(CARD, express + PCI_EXP_FLAGS, 2) & PCI_EXP_FLAGS_TYPE) >> 4,
                      PCI_EXP_TYPE_ENDPOINT);
    ck_assert(config_read(CARD, express + PCI_EXP_DEVCAP, 4) & PCI_EXP_DEVCAP_FLR);
    ck_assert_uint_eq(link & PCI_EXP_LNKSTA_CLS, PCI_EXP_LNKSTA_CLS_16_0GB);
    ck_assert_uint_eq((link & PCI_EXP_LNKSTA_NLW) >> PCI_EXP_LNKSTA_NLW_SHIFT, 16);

    unsigned msix = find_capability(CARD, PCI_CAP_ID_MSIX);
    ck_assert_uint_eq((config_read(CARD, msix + PCI_MSIX_FLAGS, 2) & PCI_MSIX_FLAGS_QSIZE) + 1,
                      HEDDLE_IRQ_COUNT);
    ck_assert_uint_eq(config_read(CARD, msix + PCI_MSIX_TABLE, 4), HEDDLE_BAR_MSIX);
}
END_TEST

START_TEST(bars_have_their_sizes_and_types)
{
    ck_assert_uint_eq(size_bar(HEDDLE_BAR_REGS), (uint32_t)-HEDDLE_REGS_SIZE);
    ck_assert_uint_eq(size_bar(HEDDLE_BAR_MSIX), 0xfffff000);
    ck_assert_uint_eq(size_bar(HEDDLE_BAR_VRAM),
                      0xc0000000 | PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH);
    ck_assert_uint_eq(size_bar(HEDDLE_BAR_VRAM + 1), UINT32_MAX);
    ck_assert_uint_eq(size_bar(HEDDLE_BAR_VRAM + 2), 0);
}
END_TEST

START_TEST(registers_take_only_whole_accesses)
{
    reg_write(HEDDLE_REG_MBOX_ARG(0), 0x1122334455667788);
    bus_write32(REGS_BASE + HEDDLE_REG_MBOX_ARG(0), 1);
    ck_assert_uint_eq(bus_read32(REGS_BASE + HEDDLE_REG_MBOX_ARG(0)), 0);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MBOX_ARG(0)), 0x1122334455667788);
    expect_complaint(
        "a 4-byte write at offset 0x208 was ignored: registers take only aligned 8-byte");
    expect_complaint("a 4-byte read at offset 0x208");
    reg_read(HEDDLE_REG_MBOX_ARG(0) + 4);
    expect_complaint("read at offset 0x20c");
}
END_TEST

/* A slow host may see several periods go by, so the bound is loose. */
START_TEST(a_repeated_complaint_hides_no_other)
{
    unsigned lines = 0;

    card_start(CARD_DEVICE);
    for (uint32_t offset = 0; offset < 8000; offset += 8)
        reg_read(0x70000 + offset);
    reg_write(HEDDLE_REG_MAGIC, 0);

    const char *log = qemu_log();
    ck_assert_ptr_nonnull(strstr(log, "no register is there (more like this are left out"));
    ck_assert_ptr_nonnull(strstr(log, "MAGIC is read-only"));
    for (; (log = strstr(log, "heddle card ")); log++)
        lines++;
    ck_assert_uint_lt(lines, 100);
    qemu_stop();
}
END_TEST

START_TEST(a_lost_interrupt_is_explained)
{
    if (_i)
        card_set_bus_master(false);
    else
        config_write(CARD, find_capability(CARD, PCI_CAP_ID_MSIX) + PCI_MSIX_FLAGS, 2, 0);
    boot_firmware();
    expect_complaint(_i ? "an interrupt on vector 0 was lost: bus mastering is off"
                        : "an interrupt on vector 0 was lost: MSI-X is disabled");
}
END_TEST

START_TEST(an_unassigned_register_is_traced)
{
    reg_write(0x7f000, 0x1234);
    ck_assert_uint_eq(reg_read(0x7f000), 0);
    ck_assert_ptr_nonnull(
        strstr(qemu_log(), "heddle_bad_register offset 0x7f000 value 0x1234 is_write 0x1"));
}
END_TEST

START_TEST(time_is_the_guests)
{
    uint64_t before = reg_read(HEDDLE_REG_TIME);
    qtest("clock_step 12345");
    ck_assert_uint_eq(reg_read(HEDDLE_REG_TIME) - before, 12345);
}
END_TEST

START_TEST(the_scrubber_discards_qemus_pages)
{
    for (uint64_t page = 0; page < 3; page++)
        vram_write(page * HEDDLE_PAGE_SIZE, 7);
    ck_assert_int_eq(heddle_hw_scrub(&card, HEDDLE_PAGE_SIZE, HEDDLE_PAGE_SIZE), 0);
    for (uint64_t page = 0; page < 3; page++)
        ck_assert_uint_eq(vram_read(page * HEDDLE_PAGE_SIZE), page == 1 ? 0 : 7);
}
END_TEST

START_TEST(firmware_boots_and_interrupts)
{
    ck_assert_uint_eq(reg_read(HEDDLE_REG_FW_STATE), HEDDLE_FW_STOPPED);
    boot_firmware();
    ck_assert_uint_eq(reg_read(HEDDLE_REG_FW_STATE), HEDDLE_FW_READY);
    wait_for_interrupt(HEDDLE_IRQ_FIRMWARE);
    ck_assert(!take_interrupt(HEDDLE_IRQ_JOB));
}
END_TEST

START_TEST(a_masked_vector_is_held)
{
    uint32_t pending = config_read(CARD, find_capability(CARD, PCI_CAP_ID_MSIX) + PCI_MSIX_PBA, 4);
    card_mask_vector(HEDDLE_IRQ_FIRMWARE, true);
    boot_firmware();
    while (bus_read32(MSIX_BASE + (pending & PCI_MSIX_PBA_OFFSET)) != 1 << HEDDLE_IRQ_FIRMWARE)
        wait_for("the pending bit");
    ck_assert(!take_interrupt(HEDDLE_IRQ_FIRMWARE));
    card_mask_vector(HEDDLE_IRQ_FIRMWARE, false);
    ck_assert(take_interrupt(HEDDLE_IRQ_FIRMWARE));
}
END_TEST

START_TEST(d3hot_keeps_vram)
{
    unsigned control = find_capability(CARD, PCI_CAP_ID_PM) + PCI_PM_CTRL;
    bus_write64(VRAM_BASE, 42);
    config_write(CARD, control, 2, 3);
    ck_assert_uint_eq(config_read(CARD, control, 2), 3 | PCI_PM_CTRL_NO_SOFT_RESET);
    ck_assert_uint_ne(reg_read(HEDDLE_REG_MAGIC), HEDDLE_MAGIC);
    config_write(CARD, control, 2, 0);
    ck_assert_uint_eq(bus_read64(VRAM_BASE), 42);
}
END_TEST

START_TEST(migration_is_refused)
{
    const char *reply = qmp("migrate", "'uri': 'file:/dev/null'");
    ck_assert_msg(strstr(reply, "a Heddle card cannot be migrated"), "%s", reply);
}
END_TEST

START_TEST(vram_may_be_smaller_than_its_bar)
{
    card_start(CARD_DEVICE ",compute-units=256,threads=1,vram=18M");
    ck_assert_uint_eq(reg_read(HEDDLE_REG_COMPUTE_UNITS), 256);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_VRAM_SIZE), 18 * MIB);
    bus_write64(VRAM_BASE + 18 * MIB - 8, 1);
    bus_write64(VRAM_BASE + 18 * MIB, 1);
    ck_assert_uint_eq(bus_read64(VRAM_BASE + 18 * MIB - 8), 1);
    ck_assert_uint_ne(bus_read64(VRAM_BASE + 18 * MIB), 1);
    ck_assert_uint_eq(size_bar(HEDDLE_BAR_VRAM) & PCI_BASE_ADDRESS_MEM_MASK, (uint32_t)-(32 * MIB));
    qemu_stop();
}
END_TEST

static const struct {
    const char *arguments, *message;
} refusals[] = {
    {CARD_DEVICE ",compute-units=0", "1 to 256"},
    {CARD_DEVICE ",compute-units=257", "1 to 256"},
    {CARD_DEVICE ",threads=257", "256"},
    {CARD_DEVICE ",vram=14M", "from 16 MiB to 64 GiB, not 14680064 bytes"},
    {CARD_DEVICE ",vram=17M", "vram must be a multiple of 2 MiB"},
    {CARD_DEVICE ",vram=65G", "from 16 MiB to 64 GiB"},
    {CARD_DEVICE ",options=colour=red", "colour"},
    {CARD_DEVICE ",model=/no/such.so", "cannot load the device model: /no/such.so"},
    {CARD_DEVICE ",model=libm.so.6", "'libm.so.6' is not a Heddle device model"},
};

START_TEST(a_bad_property_is_named)
{
    ck_assert(!qemu_start(refusals[_i].arguments));
    /* QEMU's message starts by repeating the option. */
    const char *reason = strstr(qemu_log(), refusals[_i].arguments);
    ck_assert_msg(reason && strstr(reason + strlen(refusals[_i].arguments), refusals[_i].message),
                  "QEMU said: %s", qemu_log());
}
END_TEST

START_TEST(a_refused_hot_plug_leaves_the_slot_usable)
{
    ck_assert(qemu_start(""));
    const char *bad = "'driver': 'heddle', 'bus': 'bridge', 'compute-units': 0";
    ck_assert_ptr_nonnull(strstr(qmp("device_add", bad), "1 to 256"));
    ck_assert_ptr_nonnull(
        strstr(qmp("device_add", "'driver': 'heddle', 'bus': 'bridge'"), "return"));
    qemu_stop();
}
END_TEST

Suite *test_suite(void)
{
    TCase *endpoint = tcase_create("endpoint");
    tcase_add_checked_fixture(endpoint, start_default_card, qemu_stop);
    tcase_add_test(endpoint, identifies_itself);
    tcase_add_test(endpoint, is_an_express_endpoint);
    tcase_add_test(endpoint, bars_have_their_sizes_and_types);
    tcase_add_test(endpoint, registers_take_only_whole_accesses);
    tcase_add_test(endpoint, an_unassigned_register_is_traced);
    tcase_add_loop_test(endpoint, a_lost_interrupt_is_explained, 0, 2);
    tcase_add_test(endpoint, time_is_the_guests);
    tcase_add_test(endpoint, the_scrubber_discards_qemus_pages);
    tcase_add_test(endpoint, firmware_boots_and_interrupts);
    tcase_add_test(endpoint, a_masked_vector_is_held);
    tcase_add_test(endpoint, d3hot_keeps_vram);
    tcase_add_test(endpoint, migration_is_refused);

    TCase *properties = tcase_create("properties");
    tcase_add_test(properties, a_repeated_complaint_hides_no_other);
    tcase_add_test(properties, vram_may_be_smaller_than_its_bar);
    tcase_add_loop_test(properties, a_bad_property_is_named, 0, COUNT_OF(refusals));
    tcase_add_test(properties, a_refused_hot_plug_leaves_the_slot_usable);

    Suite *suite = suite_create("pci");
    suite_add_tcase(suite, endpoint);
    suite_add_tcase(suite, properties);
    return suite;
}
