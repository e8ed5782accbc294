// SPDX-License-Identifier: MIT
/* The mover, which copies pages between VRAM and the bus. */
#include "tests/device/embedded.h"
#include "uapi/heddle_faults.h"

#define PAGE HEDDLE_PAGE_SIZE
/* VRAM that no queue has mapped. */
#define SPARE (64 * MIB)

static const struct heddle_move one_page = {SPARE, INPUT, PAGE, 0};

static int move(const struct heddle_move *moves, unsigned count)
{
    return heddle_hw_move(&card, place_moves(moves, count), count);
}

static void randomise(uint8_t *memory, size_t size)
{
    const uint64_t step = random_bits() | 1;

    for (size_t i = 0; i < size / 8; i++)
        ((uint64_t *)memory)[i] = (i + 1) * step;
}

/* Bit 0 of the case makes the list large enough for two threads, and bit 1 breaks up the DMA. */
START_TEST(pages_go_to_vram_and_back)
{
    const unsigned count = HEDDLE_MOVE_MAX_COUNT, size = _i & 1 ? 33 * PAGE : PAGE;
    struct heddle_move moves[HEDDLE_MOVE_MAX_COUNT];

    dma_by_page = _i & 2;
    randomise(guest_ram + INPUT, count * size);
    for (unsigned i = 0; i < count; i++)
        moves[i] = (struct heddle_move){SPARE + 2 * i * size, INPUT + i * size, size, 0};
    ck_assert_int_eq(move(moves, count), 0);
    for (unsigned i = 0; i < count; i++) {
        ck_assert(!memcmp(vram + moves[i].vram_offset, guest_ram + moves[i].bus_address, size));
        ck_assert_uint_eq(vram_read(moves[i].vram_offset + size), 0);
        moves[i].bus_address += OUTPUT - INPUT;
        moves[i].flags = HEDDLE_MOVE_TO_HOST;
    }
    ck_assert_int_eq(move(moves, count), 0);
    ck_assert_int_eq(open_dma_windows(), 0);
    ck_assert(!memcmp(guest_ram + OUTPUT, guest_ram + INPUT, count * size + PAGE));
}
END_TEST

START_TEST(it_works_without_firmware_and_beside_queues)
{
    if (_i) {
        start_endless_launch(0);
    } else {
        ck_assert_int_eq(heddle_hw_stop(&card), 0);
        wait_for_interrupt(HEDDLE_IRQ_FIRMWARE);
    }
    take_interrupt(HEDDLE_IRQ_FIRMWARE);
    guest_ram[INPUT] = 42;
    ck_assert_int_eq(move(&one_page, 1), 0);
    wait_for_interrupt(HEDDLE_IRQ_FIRMWARE);
    ck_assert_uint_eq(vram_read(SPARE), 42);
}
END_TEST

START_TEST(a_bad_list_moves_nothing)
{
    static const struct heddle_move bad[] = {
        {SPARE + 8, INPUT, PAGE, 0},
        {SPARE, INPUT + 8, PAGE, 0},
        {SPARE, INPUT, 8, 0},
        {SPARE, INPUT, 0, 0},
        {SPARE, INPUT, PAGE, 2},
        {VRAM_SIZE - PAGE, INPUT, 2 * PAGE, 0},
        {-PAGE, INPUT, 2 * PAGE, 0},
        {SPARE, -PAGE, 2 * PAGE, 0},
        {SPARE, 0, HEDDLE_MOVE_MAX_SIZE, 0},
    };
    const uint64_t list = place_moves(&one_page, 1);

    guest_ram[INPUT] = 42;
    for (unsigned i = 0; i < COUNT_OF(bad); i++)
        ck_assert_int_eq(move((struct heddle_move[]){one_page, bad[i]}, 2), -EIO);
    ck_assert_int_eq(heddle_hw_move(&card, list, 0), -EIO);
    ck_assert_int_eq(heddle_hw_move(&card, list, HEDDLE_MOVE_MAX_COUNT + 1), -EIO);
    ck_assert_int_eq(heddle_hw_move(&card, GUEST_RAM_SIZE, 1), -EIO);
    for (uint64_t at = OUTPUT + 4; at < OUTPUT + PAGE; at += PAGE - 12) {
        memcpy(guest_ram + at, &one_page, sizeof(one_page));
        ck_assert_int_eq(heddle_hw_move(&card, at, 1), -EIO);
    }
    ck_assert_uint_eq(vram_read(SPARE), 0);
    ck_assert_int_eq(move(&one_page, 1), 0);
}
END_TEST

START_TEST(memory_out_of_reach_fails_the_move)
{
    ck_assert_int_eq(move(&(struct heddle_move){SPARE, GUEST_RAM_SIZE - PAGE, 2 * PAGE, 0}, 1),
                     -EIO);
    ck_assert_int_eq(open_dma_windows(), 0);

    card_reset();
    wait_for_state(HEDDLE_FW_STOPPED);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MOVE_LIST) | reg_read(HEDDLE_REG_MOVE_COUNT), 0);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MOVE_STATE), HEDDLE_MOVE_FAILED);
}
END_TEST

START_TEST(an_injected_error_is_left_for_a_job)
{
    card_inject(HEDDLE_INJECT_DMA_ERROR);
    ck_assert_int_eq(move(&one_page, 1), 0);
    submit(0, marker_packet());
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_DMA_ERROR);
}
END_TEST

/* Bit 0 of the case resets rather than stops, and bit 1 has the firmware stopped beforehand. */
START_TEST(a_busy_mover_ignores_a_start_and_delays_a_stop)
{
    if (_i & 2)
        ck_assert_int_eq(heddle_hw_stop(&card), 0);
    guest_ram[INPUT] = 42;
    dma_held = true;
    reg_write(HEDDLE_REG_MOVE_LIST, place_moves(&one_page, 1));
    reg_write(HEDDLE_REG_MOVE_COUNT, 1);
    reg_write(HEDDLE_REG_MOVE_LIST, GUEST_RAM_SIZE);
    reg_write(HEDDLE_REG_MOVE_COUNT, 2);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MOVE_COUNT), 1);

    if (_i & 1)
        card_reset();
    else
        reg_write(HEDDLE_REG_CP_CONTROL, HEDDLE_CP_STOP);
    for (unsigned i = 0; i < 50; i++) {
        ck_assert_uint_eq(reg_read(HEDDLE_REG_FW_STATE), HEDDLE_FW_STOPPING);
        wait_for("a stop that must not come");
    }
    dma_held = false;
    wait_for_state(HEDDLE_FW_STOPPED);
    ck_assert_uint_eq(reg_read(HEDDLE_REG_MOVE_STATE), HEDDLE_MOVE_DONE);
    ck_assert_uint_eq(vram_read(SPARE), 42);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mover");
    TCase *tests = add_running_case(suite, "mover");

    tcase_add_loop_test(tests, pages_go_to_vram_and_back, 0, 4);
    tcase_add_loop_test(tests, it_works_without_firmware_and_beside_queues, 0, 2);
    tcase_add_test(tests, a_bad_list_moves_nothing);
    tcase_add_test(tests, memory_out_of_reach_fails_the_move);
    tcase_add_test(tests, an_injected_error_is_left_for_a_job);
    tcase_add_loop_test(tests, a_busy_mover_ignores_a_start_and_delays_a_stop, 0, 4);
    return suite;
}
