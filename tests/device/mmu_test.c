// SPDX-License-Identifier: MIT
/* Page tables, most of them written by hand and wrong; flushes; and isolation. */
#include "tests/device/embedded.h"

#define PAGE HEDDLE_PAGE_SIZE

#define TABLE        HEDDLE_PTE_VALID
#define WRITABLE     (HEDDLE_PTE_VALID | READ_WRITE)
#define TABLE_AT(n)  (32 * MIB + (n) * PAGE)
#define DATA         (64 * MIB)
#define OWN_VA       (UINT64_C(1) << 39)
#define OWN_ENTRY(n) ((n) == 3 ? root_table() + 8 : TABLE_AT(n))

/* Makes OWN_VA a page at DATA, through a table of our own at each level. */
static void build_tables(void)
{
    for (unsigned level = 3; level; level--)
        vram_write(OWN_ENTRY(level), TABLE_AT(level - 1) | TABLE);
    vram_write(OWN_ENTRY(0), DATA | WRITABLE);
}

static enum heddle_status write_to(uint64_t va)
{
    return run(fill_packet(va, 8, 1));
}

static enum heddle_status read_from(uint64_t va)
{
    return run(copy_packet(RAM_VA + OUTPUT, va, 8));
}

static const struct {
    uint64_t level, entry;
    enum heddle_status status;
} entries[] = {
    {0, DATA | WRITABLE, HEDDLE_STATUS_OK},
    {0, (VRAM_SIZE - PAGE) | WRITABLE, HEDDLE_STATUS_OK},
    {0, INPUT | WRITABLE | HEDDLE_PTE_HOST, HEDDLE_STATUS_OK},
    {1, DATA | WRITABLE, HEDDLE_STATUS_OK},
    {0, DATA | READ_WRITE, HEDDLE_STATUS_WRITE_FAULT},
    {0, DATA | HEDDLE_PTE_VALID | HEDDLE_PTE_READ, HEDDLE_STATUS_WRITE_FAULT},
    {0, DATA | WRITABLE | 0x20, HEDDLE_STATUS_WRITE_FAULT},
    {0, DATA | TABLE, HEDDLE_STATUS_WRITE_FAULT},
    {0, VRAM_SIZE | WRITABLE, HEDDLE_STATUS_WRITE_FAULT},
    {0, HEDDLE_PTE_ADDRESS | WRITABLE, HEDDLE_STATUS_WRITE_FAULT},
    {1, (DATA + PAGE) | WRITABLE, HEDDLE_STATUS_WRITE_FAULT},
    {1, VRAM_SIZE | WRITABLE, HEDDLE_STATUS_WRITE_FAULT},
    {1, VRAM_SIZE | TABLE, HEDDLE_STATUS_WRITE_FAULT},
    {1, TABLE_AT(0) | TABLE | HEDDLE_PTE_HOST, HEDDLE_STATUS_WRITE_FAULT},
    {2, WRITABLE, HEDDLE_STATUS_WRITE_FAULT},
    {2, TABLE_AT(2) | TABLE, HEDDLE_STATUS_WRITE_FAULT},
    {3, WRITABLE, HEDDLE_STATUS_WRITE_FAULT},
    {0, GUEST_RAM_SIZE | WRITABLE | HEDDLE_PTE_HOST, HEDDLE_STATUS_DMA_ERROR},
    {0, HEDDLE_PTE_ADDRESS | WRITABLE | HEDDLE_PTE_HOST, HEDDLE_STATUS_DMA_ERROR},
};

START_TEST(an_entry_means_the_same_to_each_engine)
{
    build_tables();
    vram_write(OWN_ENTRY(entries[_i].level), entries[_i].entry);
    ck_assert_uint_eq(write_to(OWN_VA), entries[_i].status);
    ck_assert_uint_eq(run(launch_packet(KERNEL_STORE, 1, 1, OWN_VA, 0)), entries[_i].status);
}
END_TEST

START_TEST(an_address_must_be_sign_extended)
{
    ck_assert_uint_eq(write_to(VRAM_VA), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(write_to(VRAM_VA & UINT64_MAX >> 16), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(write_to(VRAM_VA & UINT64_MAX >> 1), HEDDLE_STATUS_WRITE_FAULT);
}
END_TEST

START_TEST(a_run_of_pages_ends_with_its_memory)
{
    const uint64_t end = _i ? GUEST_RAM_SIZE : VRAM_SIZE, host = _i ? HEDDLE_PTE_HOST : 0;
    union heddle_packet packet = fill_packet(STRAY_VA, 4 * PAGE, 1);

    map(STRAY_VA, end - 2 * PAGE, 4 * PAGE, READ_WRITE | host);
    ck_assert_uint_eq(run(packet), _i ? HEDDLE_STATUS_DMA_ERROR : HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(record_of(packet)->fault.address, STRAY_VA + 2 * PAGE);
}
END_TEST

START_TEST(neighbours_keep_their_own_rights)
{
    map(STRAY_VA, DATA, 3 * PAGE, READ_WRITE);
    map(STRAY_VA + PAGE, DATA + PAGE, PAGE, HEDDLE_PTE_READ);
    ck_assert_uint_eq(run(copy_packet(VRAM_VA, STRAY_VA, 3 * PAGE)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(run(fill_packet(STRAY_VA, 3 * PAGE, 1)), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(run(launch_packet(KERNEL_SQUARES, 1024, 1024, STRAY_VA, 1)),
                      HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(vram_read(DATA + PAGE), 0);
}
END_TEST

START_TEST(a_new_page_or_right_needs_no_flush)
{
    ck_assert_uint_eq(read_from(OWN_VA), HEDDLE_STATUS_READ_FAULT);
    build_tables();
    vram_write(OWN_ENTRY(0), DATA | HEDDLE_PTE_VALID | HEDDLE_PTE_READ);
    ck_assert_uint_eq(read_from(OWN_VA), HEDDLE_STATUS_OK);
    vram_write(OWN_ENTRY(0), DATA | WRITABLE);
    ck_assert_uint_eq(write_to(OWN_VA), HEDDLE_STATUS_OK);
}
END_TEST

START_TEST(a_flush_forgets_translations)
{
    for (uint64_t target = DATA; target < DATA + 4 * MIB; target += MIB) {
        map(STRAY_VA, target, MIB, READ_WRITE);
        ck_assert_uint_eq(run(fill_packet(STRAY_VA, MIB, 7)), HEDDLE_STATUS_OK);
        ck_assert_uint_eq(run(launch_packet(KERNEL_STORE, 6, 6, STRAY_VA, 5)), HEDDLE_STATUS_OK);
        ck_assert_uint_eq(vram_read(target), 5);
        ck_assert_uint_eq(vram[target + 8], 7);
    }
    unmap(STRAY_VA, MIB);
    ck_assert_uint_eq(write_to(STRAY_VA), HEDDLE_STATUS_WRITE_FAULT);
}
END_TEST

START_TEST(a_flush_takes_a_page_from_a_running_kernel)
{
    start_endless_launch(0);
    unmap(RAM_VA + OUTPUT, 2 * MIB);

    uint64_t last = ram_word(OUTPUT + 8);
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(ram_word(OUTPUT + 8), last);
}
END_TEST

START_TEST(a_flush_waits_for_an_access_in_progress)
{
    start_endless_launch(0);
    dma_held = true;
    while (!dma_waiting)
        wait_for("the kernel's next access");
    reg_write(HEDDLE_REG_MMU_FLUSH, 77);
    ck_assert_uint_ne(reg_read(HEDDLE_REG_MMU_FLUSHED), 77);
    dma_held = false;
    while (reg_read(HEDDLE_REG_MMU_FLUSHED) != 77)
        wait_for("the flush");
}
END_TEST

/* Queue 1 gets an address space that has guest RAM and the code, but not OWN_VA. */
START_TEST(address_spaces_share_no_translations)
{
    const uint64_t other_root = TABLE_AT(3), upper_half = PAGE / 2;

    build_tables();
    vram_write(other_root + upper_half, vram_read(root_table() + upper_half));
    for (unsigned round = 0; round < 4; round++) {
        enum heddle_status status = round % 2 ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_OK;

        create_queue_in(round % 2 ? other_root : root_table(), 1, 1);
        submit(1, fill_packet(OWN_VA, 8, 1));
        submit(1, launch_packet(KERNEL_STORE, 1, 1, OWN_VA, 0));
        ck_assert_uint_eq(finish(1), status);
        ck_assert_uint_eq(finish(1), status);
        ck_assert_int_eq(heddle_hw_queue_destroy(&card, 1), 0);
    }
}
END_TEST

/* Any flags, and an address that is likely to be a table or near the end of a memory. */
static uint64_t random_entry(void)
{
    static const uint64_t bases[] = {TABLE_AT(0), DATA, VRAM_SIZE - 2 * PAGE, GUEST_RAM_SIZE,
                                     -PAGE};
    uint64_t address = bases[random_bits() % COUNT_OF(bases)] + random_bits() % 3 * PAGE;

    /* The wrapped ones would be the driver's own tables. */
    return address < MIB ? random_bits() : address | HEDDLE_PTE_VALID | random_bits() % 0x22;
}

START_TEST(random_tables_do_no_harm)
{
    unsigned outcomes = 0;

    for (unsigned round = 0; round < 600; round++) {
        build_tables();
        for (unsigned i = 0; i < 3; i++)
            vram_write(TABLE_AT(random_bits() % 3) + 8 * (random_bits() % 3), random_entry());
        ck_assert_int_eq(heddle_hw_flush(&card), 0);
        outcomes |= 1 << run(fill_packet(OWN_VA, 1 + random_bits() % (3 * PAGE), 0xff));
    }
    ck_assert_uint_eq(outcomes, 1 << HEDDLE_STATUS_OK | 1 << HEDDLE_STATUS_WRITE_FAULT |
                                    1 << HEDDLE_STATUS_DMA_ERROR);
    check_that_a_launch_works();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mmu");
    TCase *tests = add_running_case(suite, "mmu");

    tcase_add_loop_test(tests, an_entry_means_the_same_to_each_engine, 0, COUNT_OF(entries));
    tcase_add_test(tests, an_address_must_be_sign_extended);
    tcase_add_loop_test(tests, a_run_of_pages_ends_with_its_memory, 0, 2);
    tcase_add_test(tests, neighbours_keep_their_own_rights);
    tcase_add_test(tests, a_new_page_or_right_needs_no_flush);
    tcase_add_test(tests, a_flush_forgets_translations);
    tcase_add_test(tests, a_flush_takes_a_page_from_a_running_kernel);
    tcase_add_test(tests, a_flush_waits_for_an_access_in_progress);
    tcase_add_test(tests, address_spaces_share_no_translations);
    tcase_add_test(tests, random_tables_do_no_harm);
    return suite;
}
