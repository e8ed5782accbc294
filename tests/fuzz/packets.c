// SPDX-License-Identifier: MIT
/* Starts from good packets of each kind, and changes their words and their ring slots. */
#include "tests/fuzz/rig.h"

static union heddle_packet take_good_packet(void)
{
    static const uint32_t kernels[] = {KERNEL_EMPTY, KERNEL_SQUARES, KERNEL_IDS,   KERNEL_MIRROR,
                                       KERNEL_LOAD,  KERNEL_STORE,   KERNEL_ATOMIC};

    switch (take(1) % 4) {
    case 0:
        return marker_packet();
    case 1:
        return copy_packet(VRAM_VA, RAM_VA + INPUT, 4096);
    case 2:
        return fill_packet(RAM_VA + OUTPUT, 4096, 1);
    default: {
        union heddle_packet packet = launch_packet(TAKE_ONE_OF(kernels), 100, 50, VRAM_VA, 1);
        packet.launch.local_size = packet.launch.private_size = 1024;
        return packet;
    }
    }
}

static void damage(void *structure, size_t size, unsigned changes)
{
    while (changes--) {
        size_t width = take(1) % 2 ? 8 : 4, index = take(1) % (size / width);
        uint64_t value = take_value();

        memcpy((uint8_t *)structure + index * width, &value, width);
    }
}

void fuzz(void)
{
    for (unsigned job = 0; job < 8 && input_is_left(); job++) {
        union heddle_packet packet = take_good_packet();
        uint32_t size = packet.header.size;

        damage(&packet, size, take(1) % 8);
        struct heddle_ring_slot slot = {.commands = place(&packet, sizeof(packet)), .size = size};
        damage(&slot, sizeof(slot), take(1) > 240);
        ck_assert_int_eq(heddle_ring_push(&rings[0], slot.commands, slot.size, slot.depends), 0);
    }
    ring_doorbell(0);
    let_it_run();
}
