// SPDX-License-Identifier: MIT
/* The copy engines, against loops that move one byte at a time. */
#include "tests/device/embedded.h"

#define BOX_AREA (256u << 10)

static void randomize(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += 8) {
        uint64_t word = random_bits();
        memcpy(bytes + i, &word, size - i < 8 ? size - i : 8);
    }
}

static void check_same(const uint8_t *actual, const uint8_t *expected, size_t size)
{
    ck_assert_msg(memcmp(actual, expected, size) == 0, "%zu bytes differ", size);
}

/* Around a page, the size that the command processor does itself, and an engine's chunk. */
static const uint64_t sizes[] = {1, 7, 4096, 4097, 32512, 32513, 4 * MIB, 13 * MIB + 5};

START_TEST(a_copy_goes_to_vram_and_back)
{
    const uint64_t size = sizes[_i / 2];
    union heddle_packet in = copy_packet(VRAM_VA + 3, RAM_VA + INPUT + 1, size);
    union heddle_packet out = copy_packet(RAM_VA + OUTPUT + 2, VRAM_VA + 3, size);

    dma_by_page = _i % 2;
    out.header.flags = HEDDLE_PACKET_COPY_OUT;
    randomize(guest_ram + INPUT, size + 2);
    ck_assert_uint_eq(run(in), HEDDLE_STATUS_OK);
    check_same(vram + VRAM_DATA + 3, guest_ram + INPUT + 1, size);
    ck_assert_uint_eq(vram[VRAM_DATA + 2] | vram[VRAM_DATA + 3 + size], 0);

    ck_assert_uint_eq(run(out), HEDDLE_STATUS_OK);
    check_same(guest_ram + OUTPUT + 2, guest_ram + INPUT + 1, size);
    ck_assert_uint_eq(guest_ram[OUTPUT + 1] | guest_ram[OUTPUT + 2 + size], 0);
}
END_TEST

/* Two threads share such a copy, in whole lines where they can. */
START_TEST(a_large_copy_has_exact_ends)
{
    const uint64_t size = 20 * MIB + 77;

    dma_by_page = _i;
    randomize(guest_ram + INPUT, size + 2);
    ck_assert_uint_eq(run(copy_packet(RAM_VA + OUTPUT + 5, RAM_VA + INPUT + 1, size)),
                      HEDDLE_STATUS_OK);
    check_same(guest_ram + OUTPUT + 5, guest_ram + INPUT + 1, size);
    ck_assert_uint_eq(guest_ram[OUTPUT + 4] | guest_ram[OUTPUT + 5 + size], 0);
}
END_TEST

START_TEST(a_large_copy_moves_all_that_comes_before_its_fault)
{
    const uint64_t size = 16 * MIB - 3;
    union heddle_packet packet = copy_packet(VRAM_VA + 3, RAM_VA + INPUT, size + MIB);

    randomize(guest_ram + INPUT, size + MIB);
    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(record_of(packet)->fault.address, VRAM_VA + 16 * MIB);
    check_same(vram + VRAM_DATA + 3, guest_ram + INPUT, size);
    ck_assert_uint_eq(vram[VRAM_DATA + 16 * MIB], 0);
}
END_TEST

START_TEST(a_copy_gathers_scattered_pages)
{
    const uint64_t pages = 1500, page = HEDDLE_PAGE_SIZE;

    randomize(guest_ram + INPUT, pages * page);
    for (uint64_t i = 0; i < pages; i++)
        map(STRAY_VA + i * page, INPUT + i * 7 % pages * page, page,
            HEDDLE_PTE_READ | HEDDLE_PTE_HOST);
    ck_assert_uint_eq(run(copy_packet(VRAM_VA, STRAY_VA, pages * page)), HEDDLE_STATUS_OK);
    for (uint64_t i = 0; i < pages; i++)
        check_same(vram + VRAM_DATA + i * page, guest_ram + INPUT + i * 7 % pages * page, page);
}
END_TEST

/* Half of the gaps are zero, for the engines join rows that have none. */
static struct heddle_surface random_surface(uint64_t base, const __u64 size[3])
{
    struct heddle_surface surface = {.address = base + random_bits() % 5000};

    surface.row_pitch = size[0] + (random_bits() % 2 ? random_bits() % 50 : 0);
    surface.slice_pitch =
        surface.row_pitch * size[1] + (random_bits() % 2 ? random_bits() % 500 : 0);
    return surface;
}

static void random_box(__u64 size[3], uint64_t unit)
{
    size[0] = unit * (1 + random_bits() % (1024 / unit));
    size[1] = 1 + random_bits() % 24;
    size[2] = 1 + random_bits() % 6;
}

/* Where the nth byte of a box lies. */
static uint64_t nth_byte(const struct heddle_surface *surface, const __u64 size[3], uint64_t n)
{
    uint64_t row = n / size[0];

    return surface->address + n % size[0] + row % size[1] * surface->row_pitch +
           row / size[1] * surface->slice_pitch;
}

static uint8_t expected[BOX_AREA];

START_TEST(boxes_are_copied)
{
    randomize(guest_ram + INPUT, BOX_AREA);
    for (unsigned round = 0; round < 200; round++) {
        union heddle_packet packet = copy_packet(0, 0, 0);
        struct heddle_packet_copy *copy = &packet.copy;

        random_box(copy->size, 1);
        copy->header.flags = round % 2 ? HEDDLE_PACKET_COPY_OUT : 0;
        copy->dst = random_surface(VRAM_VA, copy->size);
        copy->src = random_surface(RAM_VA + INPUT, copy->size);
        for (uint64_t n = 0; n < copy->size[0] * copy->size[1] * copy->size[2]; n++)
            expected[nth_byte(&copy->dst, copy->size, n) - VRAM_VA] =
                guest_ram[nth_byte(&copy->src, copy->size, n) - RAM_VA];

        ck_assert_uint_eq(run(packet), HEDDLE_STATUS_OK);
        check_same(vram + VRAM_DATA, expected, BOX_AREA);
    }
}
END_TEST

START_TEST(boxes_are_filled)
{
    dma_by_page = true;
    for (unsigned round = 0; round < 200; round++) {
        union heddle_packet packet = fill_packet(0, 0, 0);
        struct heddle_packet_fill *fill = &packet.fill;

        fill->header.flags = round % 3 ? HEDDLE_PACKET_COPY_OUT : 0;
        fill->pattern_size = 1 << round % 8;
        randomize(fill->pattern, sizeof(fill->pattern));
        random_box(fill->size, fill->pattern_size);
        fill->dst = random_surface(RAM_VA + OUTPUT, fill->size);
        for (uint64_t n = 0; n < fill->size[0] * fill->size[1] * fill->size[2]; n++)
            expected[nth_byte(&fill->dst, fill->size, n) - (RAM_VA + OUTPUT)] =
                fill->pattern[n % fill->pattern_size];

        ck_assert_uint_eq(run(packet), HEDDLE_STATUS_OK);
        check_same(guest_ram + OUTPUT, expected, BOX_AREA);
    }
}
END_TEST

START_TEST(a_long_fill_keeps_its_phase)
{
    const uint64_t size = 9 * MIB;
    const uint8_t *filled = vram + VRAM_DATA + 5;
    union heddle_packet packet = fill_packet(VRAM_VA + 5, size, 0);

    packet.fill.pattern_size = HEDDLE_MAX_PATTERN_SIZE;
    randomize(packet.fill.pattern, HEDDLE_MAX_PATTERN_SIZE);
    ck_assert_uint_eq(run(packet), HEDDLE_STATUS_OK);
    check_same(filled, packet.fill.pattern, HEDDLE_MAX_PATTERN_SIZE);
    check_same(filled + HEDDLE_MAX_PATTERN_SIZE, filled, size - HEDDLE_MAX_PATTERN_SIZE);
    ck_assert_uint_eq(filled[-1] | filled[size], 0);
    ck_assert_uint_gt(reg_read(HEDDLE_REG_PROGRESS(0)), 1);
}
END_TEST

START_TEST(a_fault_names_the_first_byte_out_of_reach)
{
    const uint64_t end = VRAM_VA + 16 * MIB, size = _i ? MIB : 64;
    union heddle_packet read = copy_packet(RAM_VA + OUTPUT, end - size / 2, size);
    union heddle_packet write = fill_packet(end - size / 2, size, 1);

    ck_assert_uint_eq(run(read), HEDDLE_STATUS_READ_FAULT);
    ck_assert_uint_eq(record_of(read)->fault.address, end);
    ck_assert_uint_eq(run(write), HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(record_of(write)->fault.address, end);
    ck_assert_uint_eq(vram[VRAM_DATA + 16 * MIB], 0);
    ck_assert_uint_eq(traced(HEDDLE_TRACE_FAULT), 2);
}
END_TEST

START_TEST(an_overlapping_copy_stays_within_its_box)
{
    memset(vram + VRAM_DATA, 9, MIB + 1);
    ck_assert_uint_eq(run(copy_packet(VRAM_VA + 1, VRAM_VA, MIB)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(vram[VRAM_DATA + MIB + 1], 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("copy");
    TCase *tests = add_running_case(suite, "copy");

    tcase_add_loop_test(tests, a_copy_goes_to_vram_and_back, 0, 2 * COUNT_OF(sizes));
    tcase_add_loop_test(tests, a_large_copy_has_exact_ends, 0, 2);
    tcase_add_test(tests, a_large_copy_moves_all_that_comes_before_its_fault);
    tcase_add_test(tests, a_copy_gathers_scattered_pages);
    tcase_add_test(tests, boxes_are_copied);
    tcase_add_test(tests, boxes_are_filled);
    tcase_add_test(tests, a_long_fill_keeps_its_phase);
    tcase_add_loop_test(tests, a_fault_names_the_first_byte_out_of_reach, 0, 2);
    tcase_add_test(tests, an_overlapping_copy_stays_within_its_box);
    return suite;
}
