// SPDX-License-Identifier: MIT
/* One card reaching another's VRAM, with and without an IOMMU, and losing it in mid-command. */
#include "tests/qtest/iommu.h"
#include "uapi/heddle_faults.h"

#define PEER_PORT 0x010
#define PEER      0x200
#define PEER_VRAM (2 * VRAM_BASE)
#define PEER_SIZE (16 * MIB)

#define CARDS                                                                                      \
    CARD_DEVICE " -device pcie-root-port,id=second,addr=2,chassis=1"                               \
                " -device heddle,id=peer,bus=second,vram=16M"

/* Leaves the peer's VRAM at STRAY_VA. It needs no firmware, and no other BAR. */
static void start(bool has_iommu)
{
    const uint64_t bus_address = has_iommu ? IOMMU_PAGE_SIZE : PEER_VRAM;

    card_start(has_iommu ? IOMMU_DEVICE " " CARDS : CARDS);
    configure_port(PEER_PORT, PEER, PEER_VRAM);
    place_vram(PEER, PEER_VRAM);
    config_write(PEER, PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
    if (has_iommu) {
        iommu_map(0, 0);
        iommu_map(bus_address, PEER_VRAM);
        iommu_enable();
    }
    driver_start();
    map(STRAY_VA, bus_address, PEER_SIZE, READ_WRITE | HEDDLE_PTE_HOST);
}

START_TEST(copies_and_kernels_reach_a_peer)
{
    const size_t size = 3 * MIB + 5;

    start(_i);
    for (size_t i = 0; i < size; i++)
        guest_ram[INPUT + i] = 1 + i % 251;
    ck_assert_uint_eq(run(copy_packet(VRAM_VA, RAM_VA + INPUT, size)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(run(copy_packet(STRAY_VA + MIB, VRAM_VA, size)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(bus_read64(PEER_VRAM + MIB), 0x0807060504030201);
    ck_assert_uint_eq(run(copy_packet(RAM_VA + OUTPUT, STRAY_VA + MIB, size)), HEDDLE_STATUS_OK);
    ck_assert_int_eq(memcmp(guest_ram + OUTPUT, guest_ram + INPUT, size), 0);

    bus_write64(PEER_VRAM + 8 * 999, 1);
    ck_assert_uint_eq(run(launch_packet(KERNEL_SQUARES, 1000, 64, STRAY_VA, 3)), HEDDLE_STATUS_OK);
    ck_assert_uint_eq(bus_read64(PEER_VRAM + 8 * 999), 1 + 3 * 999 * 999);
    expect_no_complaint();
    qemu_stop();
}
END_TEST

static void pull_peer_out(void)
{
    qmp("qom-set",
        "'path': 'peer', 'property': '" HEDDLE_INJECT_PROPERTY "', 'value': 'surprise-removal'");
}

static void reset_peer(void)
{
    function_reset(PEER);
}

static void stop_decoding(void)
{
    config_write(PEER, PCI_COMMAND, 2, 0);
}

static void (*const losses[])(void) = {pull_peer_out, reset_peer, stop_decoding};

START_TEST(losing_a_peer_fails_the_jobs)
{
    start(_i % 2);

    union heddle_packet endless = copy_packet(STRAY_VA + MIB, VRAM_VA, 8 * MIB);
    endless.copy.size[1] = UINT64_C(1) << 32;
    vram_write(VRAM_DATA, 42);
    create_queue(1, 1);
    submit(0, endless);
    submit(1, launch_packet(KERNEL_SQUARES, 1000, 64, STRAY_VA, UINT64_MAX));
    while (!bus_read64(PEER_VRAM + 8) || bus_read64(PEER_VRAM + MIB) != 42)
        wait_for("both commands to start");

    losses[_i / 2]();
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_DMA_ERROR);
    ck_assert_uint_eq(finish(1), HEDDLE_STATUS_DMA_ERROR);
    submit(0, marker_packet());
    ck_assert_uint_eq(finish(0), HEDDLE_STATUS_OK);

    /* QEMU frees a card's memory only with its last reference. */
    while (losses[_i / 2] == pull_peer_out && count_vram_blocks() > 1)
        wait_for("the peer to be freed");
    expect_no_complaint();
    qemu_stop();
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("peer");
    tcase_add_loop_test(tests, copies_and_kernels_reach_a_peer, 0, 2);
    tcase_add_loop_test(tests, losing_a_peer_fails_the_jobs, 0, 2 * COUNT_OF(losses));

    Suite *suite = suite_create("peer");
    suite_add_tcase(suite, tests);
    return suite;
}
