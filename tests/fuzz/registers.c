// SPDX-License-Identifier: MIT
/* Reads and writes the registers, SRAM included, in any order, beside a running kernel. */
#include "tests/fuzz/rig.h"
#include "uapi/heddle_faults.h"

#include <unistd.h>

static uint32_t take_register(void)
{
    static const uint32_t blocks[] = {
        HEDDLE_REG_MAGIC,       HEDDLE_REG_CP_CONTROL,   HEDDLE_REG_MBOX_COMMAND,
        HEDDLE_REG_MMU_FLUSH,   HEDDLE_REG_SCRUB_OFFSET, HEDDLE_REG_PROGRESS(0),
        HEDDLE_REG_DOORBELL(0), HEDDLE_REG_BUSY(0, 0),   HEDDLE_REG_COMMAND(0, 0),
        HEDDLE_REG_SRAM,        HEDDLE_REG_MOVE_LIST,    HEDDLE_REG_PRESET_WORDS,
    };
    uint32_t block = TAKE_ONE_OF(blocks), shape = take(1);

    if (shape < 192)
        return block + 8 * (shape % 8);
    return (block + (shape < 240 ? 8 * take(2) : take(3))) % HEDDLE_REGS_SIZE;
}

/* Changes the firmware's own code, and starts it. */
static void damage_firmware(void)
{
    uint32_t word = HEDDLE_REG_SRAM + 8 * (take(2) % 1024);

    card_reset();
    wait_for_state(HEDDLE_FW_STOPPED);
    boot_firmware();
    ck_assert_int_eq(heddle_hw_stop(&card), 0);
    reg_write(word, reg_read(word) ^ take_value());
    reg_write(HEDDLE_REG_CP_CONTROL, HEDDLE_CP_RUN);
}

/* Random writes seldom make a whole request. Nothing waits for the reply, which may not come. */
static void post_request(void)
{
    reg_write(HEDDLE_REG_MBOX_COMMAND, take(1) % (HEDDLE_MBOX_FAULT_RESOLVE + 2));
    reg_write(HEDDLE_REG_MBOX_ARG(0), take(1) % 2);
    for (unsigned i = 1; i < HEDDLE_MBOX_ARGS; i++)
        reg_write(HEDDLE_REG_MBOX_ARG(i), take(1) % 4 ? take(1) % 3 : take_value());
    reg_write(HEDDLE_REG_MBOX_REQUEST, ++card.request);
    usleep(100);
}

/* A field or two of a good list are changed. The rig restores what a move can spoil. */
static void start_move(void)
{
    struct heddle_move moves[4];
    const unsigned count = 1 + take(1) % COUNT_OF(moves);

    for (unsigned i = 0; i < count; i++) {
        moves[i].vram_offset = take(1) % 4 ? VRAM_DATA : take_value();
        moves[i].bus_address = take(1) % 4 ? OUTPUT : take_value();
        moves[i].size = take(1) % 4 ? HEDDLE_PAGE_SIZE : take_value();
        moves[i].flags = take(1) % 3;
    }
    reg_write(HEDDLE_REG_MOVE_LIST, place_moves(moves, count));
    reg_write(HEDDLE_REG_MOVE_COUNT, count);
}

void fuzz(void)
{
    submit(0, launch_packet(KERNEL_SQUARES, 1000, 64, RAM_VA + OUTPUT, UINT64_MAX));
    while (input_is_left()) {
        unsigned action = take(1);

        if (action < 30) {
            post_request();
        } else if (action < 40) {
            start_move();
        } else if (action < 160) {
            uint32_t reg = take_register();
            reg_write(reg, take_value());
        } else if (action < 230) {
            reg_read(take_register());
        } else if (action < 245) {
            usleep(100);
        } else if (action < 250) {
            card_inject(take(1) % HEDDLE_INJECTION_COUNT);
        } else if (action < 253) {
            card_reset();
        } else {
            damage_firmware();
        }
    }
}
