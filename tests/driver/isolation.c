// SPDX-License-Identifier: MIT
/* What one file can and cannot do to another, alive or dead. */
#include "tests/driver/fixture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(an_address_means_something_else_in_each_file)
{
    struct client other = client_open(_i);
    struct buffer mine = buffer_create(client, PAGE, IN_VRAM);

    ck_assert_int_eq(run(fill_job(client, mine.address, PAGE, 1)), 0);
    ck_assert_int_eq(run(fill_job(&other, mine.address, PAGE, 2)), EFAULT);

    struct buffer theirs = buffer_create(&other, PAGE, IN_VRAM);
    ck_assert_uint_eq(theirs.address, mine.address);
    ck_assert_int_eq(run(fill_job(&other, theirs.address, PAGE, 3)), 0);
    ck_assert(holds_only(mine.words, PAGE, 1));
    ck_assert(holds_only(theirs.words, PAGE, 3));
}
END_TEST

START_TEST(names_belong_to_their_file)
{
    struct client other = client_open(0);
    struct buffer mine = buffer_create(client, PAGE, IN_VRAM);
    struct drm_heddle_bind_op op = {.handle = mine.handle, .address = FREE_ADDRESS, .size = PAGE};
    struct job job = marker_job(&other);
    off_t offset = (off_t)mmap_offset(client, mine.handle);

    ck_assert_int_eq(try_bind(&other, op), ENOENT);
    ck_assert_ptr_eq(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, other.fd, offset), MAP_FAILED);
    job.queue = queue_create(client);
    ck_assert_int_eq(try_submit(job), ENOENT);
}
END_TEST

START_TEST(reused_vram_is_blank)
{
    /* All of it, less room for page tables, so that the second buffer must reuse the first. */
    size_t size = card_info(client->fd).vram_free - MIB;
    uint32_t handle = handle_create(client, size, IN_VRAM);
    uint64_t address = bind_anywhere(client, handle, size, READ_WRITE);

    ck_assert_int_eq(run(fill_job(client, address, size, 0x5ec2e7)), 0);
    unbind(client, address, size);
    handle_close(client, handle);

    struct client other = client_open(0);
    ck_assert(holds_only(buffer_create(&other, size, IN_VRAM).words, size, 0));
}
END_TEST

START_TEST(a_fence_outlives_its_file)
{
    volatile struct gate *gate;
    int sync_file = fence_export(client, submit(gate_job(client, &gate)));

    await_beat(gate);
    unmap_all_buffers();
    close(client->fd);
    ck_assert_int_eq(sync_file_error(sync_file), ECANCELED);
}
END_TEST

/* Runs a copy of the first client's job in a file of its own, and signals `syncobj_file`. */
static _Noreturn void be_the_victim(struct job job, int dma_buf, int syncobj_file)
{
    struct client victim = client_open(0);
    struct drm_heddle_bind_op op = {.flags = READ_WRITE | DRM_HEDDLE_BIND_EXEC,
                                    .address = client->arena.address,
                                    .size = client->arena.size};

    handle_create(&victim, MIB, IN_VRAM);
    ck_assert_int_eq(drmPrimeFDToHandle(victim.fd, dma_buf, &op.handle), 0);
    ck_assert_int_eq(try_bind(&victim, op), 0);
    ck_assert_int_eq(drmSyncobjFDToHandle(victim.fd, syncobj_file, &job.signal.handle), 0);
    job.client = &victim;
    fence_wait(&victim, submit(job));
    _exit(1);
}

START_TEST(killing_a_process_stops_its_work)
{
    volatile struct gate *gate;
    struct job job = gate_job(client, &gate);
    uint32_t fence = syncobj_create(client);
    int dma_buf, syncobj_file;

    ck_assert_int_eq(drmPrimeHandleToFD(client->fd, client->arena.handle, DRM_RDWR, &dma_buf), 0);
    ck_assert_int_eq(drmSyncobjHandleToFD(client->fd, fence, &syncobj_file), 0);
    pid_t victim = fork();
    if (victim == 0)
        be_the_victim(job, dma_buf, syncobj_file);

    await_beat(gate);
    kill(victim, SIGKILL);
    ck_assert_int_eq(waitpid(victim, NULL, 0), victim);
    uint32_t beats = gate->beats;
    ck_assert(!fence_is_pending(client, fence));
    ck_assert_int_eq(fence_error(client, fence), ECANCELED);
    assert_works(client);
    ck_assert_uint_eq(gate->beats, beats);
}
END_TEST

void add_isolation_tests(Suite *suite)
{
    TCase *group = add_group(suite, "isolation");

    tcase_add_loop_test(group, an_address_means_something_else_in_each_file, 0, 2);
    tcase_add_test(group, names_belong_to_their_file);
    tcase_add_test(group, reused_vram_is_blank);
    tcase_add_test(group, a_fence_outlives_its_file);
    tcase_add_test(group, killing_a_process_stops_its_work);
}
