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
        HEDDLE_REG_SRAM,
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

void fuzz(void)
{
    submit(0, launch_packet(KERNEL_SQUARES, 1000, 64, RAM_VA + OUTPUT, UINT64_MAX));
    while (input_is_left()) {
        unsigned action = take(1);

        if (action < 160) {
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
