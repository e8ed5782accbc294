// SPDX-License-Identifier: MIT
/* Buffers shared as dma-bufs. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"

#include <fcntl.h>
#include <linux/udmabuf.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE (5 * PAGE)

static int export_buffer(uint32_t handle)
{
    int dma_buf;
    ck_assert_int_eq(drmPrimeHandleToFD(client->fd, handle, DRM_RDWR, &dma_buf), 0);
    return dma_buf;
}

static uint32_t import_buffer(const struct client *importer, int dma_buf)
{
    uint32_t handle;
    ck_assert_int_eq(drmPrimeFDToHandle(importer->fd, dma_buf, &handle), 0);
    return handle;
}

static void import_and_fill(struct client *importer, int dma_buf, uint32_t value)
{
    uint64_t address = bind_anywhere(importer, import_buffer(importer, dma_buf), SIZE, READ_WRITE);
    ck_assert_int_eq(run(fill_job(importer, address, SIZE, value)), 0);
}

START_TEST(a_file_gets_its_own_handle_back)
{
    uint32_t handle = handle_create(client, SIZE, IN_HOST);
    ck_assert_uint_eq(import_buffer(client, export_buffer(handle)), handle);
}
END_TEST

START_TEST(a_file_of_either_card_can_import_a_host_buffer)
{
    struct buffer buffer = buffer_create(client, SIZE, IN_HOST);
    struct client importer = client_open(_i);

    import_and_fill(&importer, export_buffer(buffer.handle), 21);
    ck_assert(holds_only(buffer.words, SIZE, 21));
}
END_TEST

START_TEST(a_dma_buf_outlives_its_exporter_and_can_be_mapped)
{
    int dma_buf = export_buffer(handle_create(client, SIZE, IN_HOST));
    uint32_t value = 22;

    unmap_all_buffers();
    close(client->fd);

    struct client importer = client_open(1);
    import_and_fill(&importer, dma_buf, value);
    ck_assert(holds_only(buffer_map(dma_buf, PAGE, SIZE - PAGE), SIZE - PAGE, value));
    ck_assert_ptr_eq(mmap(NULL, SIZE, PROT_READ, MAP_SHARED, dma_buf, PAGE), MAP_FAILED);
}
END_TEST

START_TEST(another_drivers_buffer_can_be_imported)
{
    int memory = memfd_create("shared", MFD_ALLOW_SEALING);
    struct udmabuf_create request = {.memfd = memory, .size = SIZE};

    ck_assert_int_eq(ftruncate(memory, SIZE), 0);
    ck_assert_int_eq(fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK), 0);
    int dma_buf = drmIoctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &request);
    ck_assert_int_ge(dma_buf, 0);

    import_and_fill(client, dma_buf, 23);
    ck_assert(holds_only(buffer_map(memory, 0, SIZE), SIZE, 23));

    struct drm_heddle_bo_mmap_offset args = {.handle = import_buffer(client, dma_buf)};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_MMAP_OFFSET, &args), EINVAL);
}
END_TEST

START_TEST(a_private_buffer_cannot_be_exported)
{
    static const uint32_t kinds[] = {PRIVATE, PRIVATE | IN_HOST, MANAGED};
    struct drm_prime_handle args = {.handle = handle_create(client, SIZE, kinds[_i])};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &args), EOPNOTSUPP);
}
END_TEST

START_TEST(one_card_copies_to_and_from_anothers_vram)
{
    struct buffer remote = buffer_create(client, 3 * MIB, IN_VRAM);
    struct client peer = client_open(1);
    struct buffer local = buffer_create(&peer, MIB, IN_VRAM);
    int dma_buf = export_buffer(remote.handle);
    uint64_t address = bind_anywhere(&peer, import_buffer(&peer, dma_buf), 3 * MIB, READ_WRITE);

    write_sequence(remote.words, MIB, 24);
    ck_assert_int_eq(run(copy_job(&peer, local.address, address, MIB)), 0);
    ck_assert_int_eq(run(copy_job(&peer, address + 2 * MIB, local.address, MIB)), 0);
    ck_assert(holds_sequence(buffer_map(dma_buf, 2 * MIB, MIB), MIB, 24));

    /* It has stayed in VRAM, and does so while it is imported. */
    go_long_running(client);
    move_to_host(client, &remote);
    ck_assert_uint_eq(usage(client, "heddle-moved-out-bytes:"), 0);
}
END_TEST

START_TEST(no_more_than_half_of_vram_is_pinned)
{
    struct buffer large = buffer_create(client, VRAM_SIZE / 2 + MIB, IN_VRAM);
    struct client peer = client_open(1);

    write_sequence(large.words, 2 * SIZE, 25);
    import_and_fill(&peer, export_buffer(large.handle), 26);
    ck_assert_uint_eq(usage(client, "drm-resident-vram:"), 0);
    ck_assert(holds_only(large.words, SIZE, 26));
    ck_assert_int_eq(run(copy_job(client, large.address, large.address + SIZE, 4)), 0);
    ck_assert_uint_eq(large.words[0], large.words[SIZE / sizeof(uint32_t)]);
}
END_TEST

START_TEST(a_shared_buffer_moves_under_both_of_its_files)
{
    struct buffer buffer = buffer_create(client, SIZE, IN_VRAM);
    struct client sharer = client_open(0);
    uint32_t handle = import_buffer(&sharer, export_buffer(buffer.handle));
    uint64_t address = bind_anywhere(&sharer, handle, SIZE, READ_WRITE);
    volatile struct gate *gate = (struct gate *)buffer.words;

    go_long_running(client);
    go_long_running(&sharer);
    gate->target = address + offsetof(struct gate, passed);
    uint32_t event = exec(gate_job_at(&sharer, address));
    await_beat(gate);
    move_to_host(client, &buffer);
    await_beat(gate);
    gate_open(gate);
    ck_assert(event_error(&sharer, event) == 0 && gate->passed == 1);
    ck_assert_uint_eq(usage(&sharer, "heddle-preemptions:"), 1);
}
END_TEST

/* The card comes back at the same addresses, with other clients' buffers in its VRAM. */
START_TEST(an_unbound_cards_vram_is_taken_from_its_peers)
{
    struct client owner = client_open(1);
    struct buffer remote = buffer_create(&owner, SIZE, IN_VRAM);
    volatile struct gate *gate = (struct gate *)remote.words;
    int dma_buf;

    ck_assert_int_eq(drmPrimeHandleToFD(owner.fd, remote.handle, DRM_RDWR, &dma_buf), 0);
    uint64_t address = bind_anywhere(client, import_buffer(client, dma_buf), SIZE, READ_WRITE);
    go_long_running(client);
    uint32_t event = exec(gate_job_at(client, address));
    await_beat(gate);

    const char *card = unbind_second_card();
    ck_assert_int_eq(event_error(client, event), EFAULT);
    ck_assert_int_eq(exec_and_wait(fill_job(client, address, SIZE, 1)), EFAULT);
    rebind_second_card(card);
}
END_TEST

void add_prime_tests(Suite *suite)
{
    TCase *group = add_group(suite, "prime");

    tcase_add_test(group, a_file_gets_its_own_handle_back);
    tcase_add_loop_test(group, a_file_of_either_card_can_import_a_host_buffer, 0, 2);
    tcase_add_test(group, a_dma_buf_outlives_its_exporter_and_can_be_mapped);
    tcase_add_test(group, another_drivers_buffer_can_be_imported);
    tcase_add_loop_test(group, a_private_buffer_cannot_be_exported, 0, 3);
    tcase_add_test(group, one_card_copies_to_and_from_anothers_vram);
    tcase_add_test(group, no_more_than_half_of_vram_is_pinned);
    tcase_add_test(group, a_shared_buffer_moves_under_both_of_its_files);
    tcase_add_test(group, an_unbound_cards_vram_is_taken_from_its_peers);
}
