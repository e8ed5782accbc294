// SPDX-License-Identifier: MIT
/* Hung jobs, firmware that stops, and cards that go away. */
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"

#include "uapi/heddle_regs.h"

#include <fcntl.h>
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RIVALS 24

/* No work-group finishes, and the engine has more kernels than threads. */
START_TEST(only_the_job_on_a_stuck_engine_is_aborted)
{
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    volatile struct gate *gates[RIVALS];
    uint32_t fences[RIVALS];

    expect_kernel_message("makes no progress");
    for (int i = 0; i < RIVALS; i++) {
        struct job rival = gate_job(client, &gates[i]);

        rival.queue = queue_create(client);
        fences[i] = submit(rival);
    }
    for (int i = 0; i < RIVALS; i++)
        await_beat(gates[i]);
    set(PROGRESS_TIMEOUT, "2000");
    heddle("inject engine-hang 0");
    uint32_t hung = submit(fill_job(client, buffer.address, PAGE, 1));
    uint32_t next = submit(marker_job(client));

    ck_assert_int_eq(fence_error(client, hung), ETIMEDOUT);
    ck_assert_int_eq(fence_error(client, next), 0);
    for (int i = 0; i < RIVALS; i++)
        gate_open(gates[i]);
    for (int i = 0; i < RIVALS; i++)
        ck_assert_int_eq(fence_error(client, fences[i]), 0);
}
END_TEST

/* Each job's time starts when the one ahead of it has ended. */
START_TEST(a_job_past_its_deadline_costs_only_its_dependents)
{
    struct job endless = endless_job(client), next = marker_job(client);
    struct job dependent = marker_job(client);

    expect_kernel_message("past the deadline for dma-fences");
    set(SHARED_TIMEOUT, "1000");
    endless.queue = next.queue = queue_create(client);
    uint32_t first = submit(endless);
    dependent.wait = endless.signal = (struct drm_heddle_sync){syncobj_create(client), .point = 3};
    submit(endless);
    uint32_t spared = submit(next);

    ck_assert_int_eq(run(dependent), ECANCELED);
    ck_assert_int_eq(fence_error(client, first), ETIMEDOUT);
    ck_assert_int_eq(fence_error(client, spared), 0);
}
END_TEST

START_TEST(later_jobs_do_not_put_off_a_deadline)
{
    struct job endless = endless_job(client), later = marker_job(client);
    int submits = 0;

    expect_kernel_message("past the deadline for dma-fences");
    set(SHARED_TIMEOUT, "400");
    endless.queue = later.queue = queue_create(client);
    uint32_t fence = submit(endless);
    for (; fence_is_pending(client, fence); usleep(200000), submits++)
        submit(later);
    /* Once the ring is full, the scheduler's own timer would run out too. */
    ck_assert_int_lt(submits, 63);
    ck_assert_int_eq(fence_error(client, fence), ETIMEDOUT);
}
END_TEST

START_TEST(bad_sync_files_are_refused)
{
    uint32_t empty = syncobj_create(client), done = submit(marker_job(client));
    struct drm_syncobj_handle padded = {done, DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE,
                                        .pad = 1};
    int sync_file = fence_export(client, done);

    ck_assert_int_eq(fcntl(sync_file, F_GETFD), FD_CLOEXEC);
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &padded), EINVAL);
    assert_errno(try_ioctl(client->fd, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, NULL), EFAULT);
    ck_assert(drmSyncobjImportSyncFile(client->fd, 9999, sync_file) && errno == ENOENT);
    ck_assert(drmSyncobjImportSyncFile(client->fd, empty, client->fd) && errno == EINVAL);
    ck_assert(drmSyncobjExportSyncFile(client->fd, 9999, &sync_file) && errno == ENOENT);
    ck_assert(drmSyncobjExportSyncFile(client->fd, empty, &sync_file) && errno == EINVAL);
}
END_TEST

START_TEST(a_card_can_be_unbound_under_load)
{
    struct client orphan = client_open(1);
    struct buffer vram = buffer_create(&orphan, MIB, IN_VRAM);
    struct drm_heddle_get_time time = {0};
    volatile struct gate *gate;
    int sync_file = fence_export(&orphan, submit(gate_job(&orphan, &gate)));

    static _Alignas(4096) char page[4096];
    struct drm_heddle_bo_userptr pin = {.address = (uintptr_t)page, .size = sizeof(page)};
    uint32_t imported;
    int dma_buf;

    /* The debug kernel checks that no kind of DMA mapping outlives the binding. */
    assert_errno(try_ioctl(orphan.fd, DRM_IOCTL_HEDDLE_BO_USERPTR, &pin), 0);
    ck_assert_int_eq(drmPrimeHandleToFD(client->fd, client->arena.handle, 0, &dma_buf), 0);
    ck_assert_int_eq(drmPrimeFDToHandle(orphan.fd, dma_buf, &imported), 0);
    vram.words[0] = 1;
    await_beat(gate);
    const char *address = unbind_second_card();

    ck_assert_int_eq(sync_file_error(sync_file), ENODEV);
    assert_errno(try_ioctl(orphan.fd, DRM_IOCTL_HEDDLE_GET_TIME, &time), ENODEV);
    ck_assert(holds_only(vram.words, vram.size, 0));
    assert_works(client);
    rebind_second_card(address);
}
END_TEST

START_TEST(firmware_of_another_version_is_refused)
{
    static const char image[32] = "HDFW\x09";
    char folder[] = "/tmp/firmwareXXXXXX";

    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("heddle", 0700) == 0);
    int file = creat("heddle/heddle.bin", 0600);
    ck_assert_int_eq(write(file, image, sizeof(image)), sizeof(image));
    /* The kernel passes over a file that is open for writing. */
    close(file);
    expect_kernel_message("version 9.0, but the driver needs 1.");
    expect_kernel_message("probe with driver heddle failed");

    const char *address = unbind_second_card();
    set(FIRMWARE_PATH, folder);
    int error = try_write_file(PCI_DRIVER "bind", address);
    set(FIRMWARE_PATH, "\n");
    rebind_second_card(address);
    ck_assert_int_eq(error, EINVAL);
}
END_TEST

START_TEST(a_card_that_cannot_recover_is_given_up)
{
    struct client orphan = client_open(1);
    const uint16_t without_bus_mastering = PCI_COMMAND_MEMORY;
    int config = open(SECOND_CARD "/config", O_WRONLY);

    expect_kernel_message("the firmware did not abort a job");
    expect_kernel_message("resetting the function");
    expect_kernel_message("giving the card up");
    expect_kernel_message("reset methods disabled");
    set(SECOND_CARD "/reset_method", "\n");
    set(PROGRESS_TIMEOUT, "100");
    ck_assert_int_eq(pwrite(config, &without_bus_mastering, 2, PCI_COMMAND), 2);

    ck_assert_int_eq(run(marker_job(&orphan)), ETIMEDOUT);
    /* The job has failed halfway through the recovery, whose end this call waits for. */
    struct drm_heddle_queue_create args = {0};
    assert_errno(try_ioctl(orphan.fd, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &args), EIO);
    ck_assert_int_eq(try_submit(marker_job(&orphan)), EIO);
    restore_timeouts();
    set(SECOND_CARD "/reset_method", "default");
    rebind_second_card(unbind_second_card());
}
END_TEST

static void stop_second_firmware(void)
{
    int bar = open(SECOND_CARD "/resource0", O_RDWR);
    volatile uint64_t *registers = (uint64_t *)buffer_map(bar, 0, PAGE);

    registers[HEDDLE_REG_CP_CONTROL / 8] = HEDDLE_CP_STOP;
}

START_TEST(a_reload_costs_only_the_jobs_on_the_rings)
{
    struct client owner = client_open(1), idler = client_open(1);
    struct buffer buffer = buffer_create(&owner, 2 * PAGE, IN_VRAM);
    struct job filler = marker_job(&owner);
    volatile struct gate *gate;
    uint32_t running = submit(gate_job(&owner, &gate));

    write_sequence(buffer.words, PAGE, 8);
    for (int i = 0; i < 64; i++)
        submit(filler);
    uint32_t waiting = submit(copy_job(&owner, buffer.address + PAGE, buffer.address, PAGE));

    expect_kernel_message("the firmware is not running");
    await_beat(gate);
    stop_second_firmware();
    ck_assert_int_eq(fence_error(&owner, running), EIO);
    ck_assert_int_eq(fence_error(&owner, waiting), 0);
    ck_assert(holds_sequence(&buffer.words[PAGE / sizeof(uint32_t)], PAGE, 8));
    assert_works(&idler);
}
END_TEST

START_TEST(a_new_queue_revives_idle_firmware)
{
    expect_kernel_message("reloading the firmware");
    stop_second_firmware();

    struct client newcomer = client_open(1);
    assert_works(&newcomer);
}
END_TEST

void add_recovery_tests(Suite *suite)
{
    TCase *group = add_group(suite, "recovery");

    tcase_add_checked_fixture(group, restore_timeouts, restore_timeouts);
    tcase_add_test(group, only_the_job_on_a_stuck_engine_is_aborted);
    tcase_add_test(group, a_job_past_its_deadline_costs_only_its_dependents);
    tcase_add_test(group, later_jobs_do_not_put_off_a_deadline);
    tcase_add_test(group, bad_sync_files_are_refused);
    tcase_add_test(group, a_card_can_be_unbound_under_load);
    tcase_add_test(group, firmware_of_another_version_is_refused);
    tcase_add_test(group, a_card_that_cannot_recover_is_given_up);

    /* Debian's kernel lets nobody map the registers of a bound card. */
    group = add_group(suite, "firmware");
    tcase_set_tags(group, "debug");
    tcase_add_test(group, a_reload_costs_only_the_jobs_on_the_rings);
    tcase_add_test(group, a_new_queue_revives_idle_firmware);
}
