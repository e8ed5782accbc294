// SPDX-License-Identifier: MIT
/* Changes the page tables of the lower half, also while each engine is using them. */
#include "tests/fuzz/rig.h"

/* Past those that the test driver has. Each is at first the next level's only table. */
#define FIRST_TABLE 12
#define TABLES      3

static uint64_t table_offset(unsigned table)
{
    return (FIRST_TABLE + table) * HEDDLE_PAGE_SIZE;
}

static void change_entry(void)
{
    unsigned table = take(1) % (TABLES + 1), index = take(1) % 4;
    uint64_t offset = (table < TABLES ? table_offset(table) : root_table()) + 8 * index;
    uint64_t target = take(1) % 2 ? table_offset(take(1) % TABLES) : take_value();
    uint64_t flags = take(1) % 64;

    vram_write(offset, (target & HEDDLE_PTE_ADDRESS) | flags);
}

/* Within or beside the entries that may have changed. */
static uint64_t take_address(void)
{
    uint64_t indices = take(1), address = (int16_t)take(2) % 4096;

    for (unsigned level = 0; level < HEDDLE_TABLE_LEVELS; level++)
        address += (indices >> 2 * level & 3) << (HEDDLE_PAGE_SHIFT + HEDDLE_TABLE_BITS * level);
    return address;
}

static union heddle_packet take_user(void)
{
    static const uint32_t kernels[] = {KERNEL_IDS, KERNEL_LOAD, KERNEL_STORE, KERNEL_ATOMIC};
    uint64_t address = take_address(), size = 1 + take(2);
    union heddle_packet packet;

    switch (take(1) % 5) {
    case 0:
        return copy_packet(address, take_address(), size);
    case 1:
        return fill_packet(address, size << take(1) % 8, 0x1f);
    case 2:
        return launch_packet(TAKE_ONE_OF(kernels), size, 64, address, 0);
    case 3:
        packet = launch_packet(KERNEL_EMPTY, 1, 1, 0, 0);
        packet.launch.code = address & -4;
        return packet;
    default:
        packet = marker_packet();
        packet.header.record = address & -8;
        return packet;
    }
}

void fuzz(void)
{
    for (unsigned table = 0; table < TABLES; table++)
        vram_write(table ? table_offset(table - 1) : root_table(),
                   table_offset(table) | HEDDLE_PTE_VALID);

    /* A page may be mapped onto the ring, so no job's end is waited for. */
    for (unsigned jobs = 0; jobs < 16 && input_is_left();) {
        unsigned action = take(1);

        if (action < 150) {
            change_entry();
        } else if (action < 160) {
            ck_assert_int_eq(heddle_hw_flush(&card), 0);
        } else {
            submit(0, take_user());
            jobs++;
        }
    }
    let_it_run();
}
