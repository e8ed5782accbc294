// SPDX-License-Identifier: MIT
/* Buffers shared as dma-bufs. */
#include "tests/driver/fixture.h"

#include <fcntl.h>
#include <linux/udmabuf.h>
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

START_TEST(vram_cannot_be_exported)
{
    struct drm_prime_handle args = {.handle = handle_create(client, SIZE, IN_VRAM)};
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &args), EOPNOTSUPP);
}
END_TEST

void add_prime_tests(Suite *suite)
{
    TCase *group = add_group(suite, "prime");

    tcase_add_test(group, a_file_gets_its_own_handle_back);
    tcase_add_loop_test(group, a_file_of_either_card_can_import_a_host_buffer, 0, 2);
    tcase_add_test(group, a_dma_buf_outlives_its_exporter_and_can_be_mapped);
    tcase_add_test(group, another_drivers_buffer_can_be_imported);
    tcase_add_test(group, vram_cannot_be_exported);
}
