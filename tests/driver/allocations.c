// SPDX-License-Identifier: MIT
/* Makes each allocation of an operation fail in turn, by the debug kernel's fault injection. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"
#include "uapi/heddle_regs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail_nth;

static void allow_every_failure(void)
{
    set("/sys/kernel/debug/failslab/ignore-gfp-wait", "N");
    set("/sys/kernel/debug/failslab/verbose", "0");
    set("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", "N");
    set("/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem", "N");
    set("/sys/kernel/debug/fail_page_alloc/min-order", "0");
    set("/sys/kernel/debug/fail_page_alloc/verbose", "0");
    set("/sys/kernel/debug/fail_usercopy/verbose", "0");
    fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
    ck_assert_int_ge(fail_nth, 0);
}

/* Returns the operation's errno, and whether it had an nth allocation or copy to fail. */
static int attempt(int (*operation)(void), unsigned nth, bool *failed)
{
    char number[16], left[16] = "";
    int length = snprintf(number, sizeof(number), "%u", nth);

    bool armed = pwrite(fail_nth, number, length, 0) == length;
    int error = operation();
    /* The read is itself a copy that may fail, if the operation ended just short. */
    *failed = pread(fail_nth, left, sizeof(left) - 1, 0) > 0 && left[0] == '0';
    while (pwrite(fail_nth, "0", 1, 0) != 1)
        continue;
    ck_assert(armed);
    return error;
}

/* `after` gets the errno of each attempt. The last attempt has no failure, and must succeed. */
static void fail_each(int (*operation)(void), void (*after)(int error))
{
    unsigned refusals = 0;
    bool failed = true;

    for (unsigned nth = 1; failed; nth++) {
        int error = attempt(operation, nth, &failed);

        ck_assert_msg(failed || !error, "errno %d without a failure", error);
        refusals += error != 0;
        after(error);
    }
    ck_assert_uint_gt(refusals, 1);
}

static void assert_clean_refusal(int error)
{
    ck_assert_msg(!error || error == ENOMEM || error == EFAULT, "errno %d", error);
}

static int open_a_file(void)
{
    int fd = open("/dev/accel/accel0", O_RDWR);
    return fd < 0 ? errno : close(fd);
}

static int create_buffer(uint32_t flags)
{
    struct drm_heddle_bo_create args = {.size = 3 * PAGE, .flags = flags};
    return try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_CREATE, &args);
}

static int create_vram_buffer(void)
{
    return create_buffer(IN_VRAM);
}

static int create_host_buffer(void)
{
    return create_buffer(IN_HOST);
}

static int create_private_buffer(void)
{
    return create_buffer(PRIVATE);
}

static int create_managed_buffer(void)
{
    return create_buffer(MANAGED);
}

static int pin_pages(void)
{
    static _Alignas(4096) char pages[3 * 4096] = {1};
    struct drm_heddle_bo_userptr args = {.address = (uintptr_t)pages, .size = sizeof(pages)};
    int error = try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_USERPTR, &args);

    /* DMA debugging can count only a few pins of one page. */
    drmCloseBufferHandle(client->fd, args.handle);
    return error;
}

static int create_a_queue(void)
{
    struct drm_heddle_queue_create args = {0};
    return try_ioctl(client->fd, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &args);
}

static int export_a_buffer(void)
{
    struct drm_heddle_bo_create create = {.size = PAGE};
    int error = try_ioctl(client->fd, DRM_IOCTL_HEDDLE_BO_CREATE, &create);
    struct drm_prime_handle prime = {.handle = create.handle};

    if (!error)
        error = try_ioctl(client->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime);
    return error ? error : close(prime.fd);
}

static int (*const creations[])(void) = {
    export_a_buffer,       open_a_file,           create_vram_buffer, create_host_buffer,
    create_private_buffer, create_managed_buffer, pin_pages,          create_a_queue};

START_TEST(a_creation_is_refused_cleanly)
{
    /* The count of earlier allocations varies, so a sweep may step over the scheduler's. */
    if (creations[_i] == create_a_queue)
        allow_kernel_message("Failed to setup GPU scheduler");
    allow_kernel_message("[TTM] Failed allocating page table");
    /* Its own pages are then present, so the failures all fall within the kernel's call. */
    ck_assert_int_eq(creations[_i](), 0);
    fail_each(creations[_i], assert_clean_refusal);
    assert_works(client);
}
END_TEST

static struct buffer target;
static struct job job;

/* Needs new tables at each level; the unmap splits a large page and a mapping. */
static int bind_with_a_hole(void)
{
    struct drm_heddle_bind_op ops[] = {
        {.flags = READ_WRITE,
         .handle = target.handle,
         .address = FREE_ADDRESS,
         .size = target.size},
        {.op = DRM_HEDDLE_BIND_UNMAP, .address = FREE_ADDRESS + PAGE, .size = PAGE},
    };
    struct drm_heddle_vm_bind args = {.ops = {(uintptr_t)ops, COUNT_OF(ops), sizeof(ops[0])}};
    return try_ioctl(client->fd, DRM_IOCTL_HEDDLE_VM_BIND, &args);
}

static void check_and_unbind(int error)
{
    assert_clean_refusal(error);
    if (!error) {
        ck_assert_int_eq(run(fill_job(client, FREE_ADDRESS, PAGE, 1)), 0);
        ck_assert_int_eq(run(fill_job(client, FREE_ADDRESS + PAGE, PAGE, 1)), EFAULT);
    }
    unbind(client, FREE_ADDRESS, target.size);
}

START_TEST(a_bind_is_refused_cleanly)
{
    target = buffer_create(client, 2 * MIB, IN_VRAM);
    uint64_t vram_free = card_info(client->fd).vram_free;

    check_and_unbind(bind_with_a_hole());
    fail_each(bind_with_a_hole, check_and_unbind);
    ck_assert_uint_eq(card_info(client->fd).vram_free, vram_free);
}
END_TEST

static int submit_the_job(void)
{
    return try_submit(job);
}

/* A refused job must not have run. Only the copy of the arguments back can fail after the push. */
static void check_the_job(int error)
{
    assert_clean_refusal(error);
    ck_assert_int_eq(run(marker_job(client)), 0);
    if (error != EFAULT)
        ck_assert_uint_eq(target.words[0], error ? 0 : 9);
    target.words[0] = 0;
    job.signal.point++;
}

START_TEST(a_submit_is_refused_cleanly)
{
    target = buffer_create(client, PAGE, IN_HOST);
    job = fill_job(client, target.address, PAGE, 9);
    job.wait.handle = submit(marker_job(client));
    job.signal = (struct drm_heddle_sync){.handle = syncobj_create(client), .point = 1};

    check_the_job(submit_the_job());
    fail_each(submit_the_job, check_the_job);
}
END_TEST

static int exec_the_job(void)
{
    return try_exec(job, &(struct drm_heddle_use){.handle = target.handle}, job.signal.handle);
}

static void check_the_long_job(int error)
{
    assert_clean_refusal(error);
    ck_assert_int_eq(exec_and_wait(marker_job(client)), 0);
    if (error != EFAULT)
        ck_assert_uint_eq(target.words[0], error ? 0 : 9);
    target.words[0] = 0;
    /* Far apart, so that each needs memory in the table of events. */
    job.signal.handle += 4096;
}

START_TEST(an_exec_is_refused_cleanly)
{
    go_long_running(client);
    target = buffer_create(client, PAGE, PRIVATE);
    job = fill_job(client, target.address, PAGE, 9);
    job.wait.handle = exec(marker_job(client));
    job.signal.handle = 4096;

    check_the_long_job(exec_the_job());
    fail_each(exec_the_job, check_the_long_job);
}
END_TEST

static struct client peer;
static struct drm_prime_handle prime;

static int import_from_the_first_card(void)
{
    return try_ioctl(peer.fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime);
}

static void check_the_import(int error)
{
    assert_clean_refusal(error);
    ck_assert(holds_sequence(target.words, PAGE, 4));
    drmCloseBufferHandle(peer.fd, prime.handle);
    move_to_vram(client, &target);
}

/* The second time, all that may be pinned in VRAM is, so the import moves its buffer. */
START_TEST(an_import_is_refused_cleanly)
{
    allow_kernel_message("[TTM] Failed allocating page table");
    peer = client_open(1);
    go_long_running(client);
    if (_i) {
        uint32_t half = handle_create(client, VRAM_SIZE / 2, IN_VRAM);

        ck_assert_int_eq(drmPrimeHandleToFD(client->fd, half, DRM_RDWR, &prime.fd), 0);
        ck_assert_int_eq(drmPrimeFDToHandle(peer.fd, prime.fd, &half), 0);
    }
    target = buffer_create(client, 3 * PAGE, IN_VRAM);
    write_sequence(target.words, PAGE, 4);
    ck_assert_int_eq(drmPrimeHandleToFD(client->fd, target.handle, DRM_RDWR, &prime.fd), 0);

    check_the_import(import_from_the_first_card());
    fail_each(import_from_the_first_card, check_the_import);
    ck_assert_int_eq(usage(client, "heddle-moved-out-bytes:") != 0, _i);
}
END_TEST

static const char *address;
static int bind_file;

static int probe(void)
{
    return pwrite(bind_file, address, strlen(address), 0) < 0 ? errno : 0;
}

/* Keeps failures out of one of the kernel's functions, and lets them into all others. */
static void spare(const char *function)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    char start[32] = "0x", end[32] = "0x", name[512];

    ck_assert_ptr_nonnull(symbols);
    while (fscanf(symbols, "%16s %*c %511[^\n]", start + 2, name) == 2 &&
           strcmp(name, function) != 0)
        continue;
    ck_assert_int_eq(fscanf(symbols, "%16s", end + 2), 1);
    fclose(symbols);
    set("/sys/kernel/debug/failslab/reject-start", start);
    set("/sys/kernel/debug/failslab/reject-end", end);
    set("/sys/kernel/debug/fail_page_alloc/reject-start", start);
    set("/sys/kernel/debug/fail_page_alloc/reject-end", end);
}

static void check_and_remove(int error)
{
    /* That is how a failure to get the vectors shows, which lies between the two functions. */
    if (error == ENOSPC)
        spare("register_irq_proc");
    /* The kernel does without a node that it could not make. */
    if (!error && access("/dev/accel/accel1", F_OK) == 0) {
        int fd = open("/dev/accel/accel1", O_RDWR);
        ck_assert_uint_eq(card_info(fd).vram_size, VRAM_SIZE);
        close(fd);
    }
    if (!error)
        set(PCI_DRIVER "unbind", address);
}

static void load_firmware_from_memory(void)
{
    static char image[HEDDLE_SRAM_SIZE];

    ck_assert(chdir("/dev/shm") == 0 && mkdir("heddle", 0700) == 0);
    int from = open("/lib/firmware/heddle/heddle.bin", O_RDONLY);
    int to = creat("heddle/heddle.bin", 0600);
    ck_assert(from >= 0 && to >= 0);
    ssize_t size = read(from, image, sizeof(image));
    ck_assert(size > 0 && write(to, image, size) == size);
    close(to);
    close(from);
    set(FIRMWARE_PATH, "/dev/shm");
}

/*
 * Linux 6.12 itself does not survive three kinds of failure, which no driver can prevent: it oopses
 * in drm_minor_alloc(), warns after register_irq_proc(), and fails its requests for files.
 */
START_TEST(a_probe_is_refused_cleanly)
{
    /* Every layer that it passes through has its own words for a failure. */
    allow_kernel_complaints();
    spare("drm_minor_alloc");
    load_firmware_from_memory();
    address = unbind_second_card();
    bind_file = open(PCI_DRIVER "bind", O_WRONLY);
    check_and_remove(probe());
    fail_each(probe, check_and_remove);
    set(FIRMWARE_PATH, "\n");
    rebind_second_card(address);
}
END_TEST

void add_allocation_tests(Suite *suite)
{
    TCase *group = add_group(suite, "allocations");

    tcase_set_tags(group, "debug");
    tcase_set_timeout(group, 1200);
    tcase_add_checked_fixture(group, allow_every_failure, NULL);
    tcase_add_loop_test(group, a_creation_is_refused_cleanly, 0, COUNT_OF(creations));
    tcase_add_test(group, a_bind_is_refused_cleanly);
    tcase_add_test(group, a_submit_is_refused_cleanly);
    tcase_add_test(group, an_exec_is_refused_cleanly);
    tcase_add_loop_test(group, an_import_is_refused_cleanly, 0, 2);
    tcase_add_test(group, a_probe_is_refused_cleanly);
}
