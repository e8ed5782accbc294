// SPDX-License-Identifier: MIT
/* Recoverable faults: on the process's own memory, and on managed buffers. */
#include "tests/driver/exec.h"
#include "tests/driver/fixture.h"
#include "tests/driver/system.h"

#include <stddef.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE (5 * MIB)

static void use_long_queue(void)
{
    go_long_running(client);
}

static uint32_t *map_pages(void *address, size_t size, int rights)
{
    void *pages =
        mmap(address, size, rights, MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
    ck_assert_ptr_ne(pages, MAP_FAILED);
    return pages;
}

static int fill(const void *pointer, size_t size, uint32_t value)
{
    return exec_and_wait(fill_job(client, (uintptr_t)pointer, size, value));
}

static int copy(void *to, const void *from, size_t size)
{
    return exec_and_wait(copy_job(client, (uintptr_t)to, (uintptr_t)from, size));
}

START_TEST(the_card_reaches_heap_stack_and_constants)
{
    static const uint32_t constant = 0xc0ffee;
    uint32_t *from = map_pages(NULL, SIZE, PROT_READ | PROT_WRITE);
    uint32_t *to = map_pages(NULL, SIZE, PROT_READ | PROT_WRITE), on_stack = 0;

    write_sequence(from, SIZE, 6);
    ck_assert_int_eq(copy(to, from, SIZE), 0);
    ck_assert(holds_sequence(to, SIZE, 6));
    ck_assert_int_eq(copy(&on_stack, &constant, sizeof(constant)), 0);
    ck_assert_uint_eq(on_stack, constant);
    /* One for each 2 MiB of each mapping, and not for each page. */
    ck_assert_uint_le(usage(client, "heddle-faults:"), 10);
}
END_TEST

START_TEST(the_card_has_only_the_rights_of_the_process)
{
    uint32_t *page = map_pages(NULL, PAGE, PROT_READ | PROT_WRITE), word = 0;

    ck_assert_int_eq(fill(page, PAGE, 1), 0);
    ck_assert_int_eq(mprotect(page, PAGE, PROT_READ), 0);
    ck_assert_int_eq(copy(&word, page, sizeof(word)), 0);
    ck_assert_int_eq(fill(page, PAGE, 2), EFAULT);
    ck_assert_int_eq(mprotect(page, PAGE, PROT_NONE), 0);
    ck_assert_int_eq(copy(&word, page, sizeof(word)), EFAULT);
    ck_assert_int_eq(munmap(page, PAGE), 0);

    struct job job = fill_job(client, (uintptr_t)page + 8, 4, 3);
    ck_assert_int_eq(exec_and_wait(job), EFAULT);
    ck_assert_uint_eq(job.record->status, HEDDLE_STATUS_WRITE_FAULT);
    ck_assert_uint_eq(job.record->fault.address, (uintptr_t)page + 8);
    ck_assert_int_eq(fill(NULL, 4, 3), EFAULT);
    ck_assert_uint_eq(word, 1);
}
END_TEST

START_TEST(only_a_queue_that_asked_reaches_the_process)
{
    struct drm_heddle_queue_create plain = {.flags = DRM_HEDDLE_QUEUE_LONG_RUNNING};
    uint32_t word = 0;
    struct job job = fill_job(client, (uintptr_t)&word, 4, 1);

    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_QUEUE_CREATE, &plain), 0);
    job.queue = plain.queue;
    ck_assert_int_eq(exec_and_wait(job), EFAULT);
    job.queue = queue_create(client);
    ck_assert_int_eq(run(job), EFAULT);
}
END_TEST

/* The first read gives the card the page of zeros that all processes share. */
START_TEST(a_write_after_a_read_gets_a_page_of_its_own)
{
    uint32_t *pages = map_pages(NULL, 2 * PAGE, PROT_READ | PROT_WRITE), word = 1;

    ck_assert_int_eq(copy(&word, pages, sizeof(word)), 0);
    ck_assert_int_eq(fill(pages, PAGE, 4), 0);
    ck_assert(word == 0 && holds_only(pages, PAGE, 4));
    ck_assert(holds_only(&pages[PAGE / sizeof(word)], PAGE, 0));
}
END_TEST

START_TEST(a_forked_child_has_its_own_copy_and_no_other)
{
    uint32_t *page = map_pages(NULL, PAGE, PROT_READ | PROT_WRITE);
    struct job theft = fill_job(client, (uintptr_t)page, PAGE, 3);
    int go[2], status;

    ck_assert(fill(page, PAGE, 1) == 0 && pipe(go) == 0);
    if (fork() == 0)
        _exit(read(go[0], &status, 1) != 1 || !holds_only(page, PAGE, 1) ||
              try_exec(theft, NULL, 1) != EACCES);
    ck_assert(fill(page, PAGE, 2) == 0 && write(go[1], "", 1) == 1);
    ck_assert(wait(&status) > 0 && status == 0);
    ck_assert(holds_only(page, PAGE, 2));
}
END_TEST

START_TEST(a_running_kernel_follows_a_page_that_is_replaced)
{
    volatile struct gate *gate = (struct gate *)map_pages(NULL, PAGE, PROT_READ | PROT_WRITE);
    uint32_t event = exec(gate_job_at(client, (uintptr_t)gate));

    for (int i = 0; i < 10; i++) {
        await_beat(gate);
        if (i % 2)
            ck_assert_int_eq(madvise((void *)gate, PAGE, MADV_DONTNEED), 0);
        else
            map_pages((void *)gate, PAGE, PROT_READ | PROT_WRITE);
    }
    gate->target = (uintptr_t)&gate->passed;
    gate_open(gate);
    ck_assert_int_eq(event_error(client, event), 0);
    ck_assert_uint_eq(gate->passed, 1);
    ck_assert_uint_eq(usage(client, "heddle-preemptions:"), 0);
}
END_TEST

START_TEST(what_the_card_wrote_after_madv_free_is_kept)
{
    uint32_t *page = map_pages(NULL, 64 * PAGE, PROT_READ | PROT_WRITE);

    write_sequence(page, 64 * PAGE, 1);
    ck_assert_int_eq(madvise(page, 64 * PAGE, MADV_FREE), 0);
    ck_assert_int_eq(fill(page, 64 * PAGE, 8), 0);
    ck_assert_int_eq(madvise(page, 64 * PAGE, MADV_PAGEOUT), 0);
    ck_assert(holds_only(page, 64 * PAGE, 8));
}
END_TEST

START_TEST(a_mapped_file_is_reached_up_to_its_end)
{
    int file = memfd_create("short", 0);
    uint32_t word = 0;

    ck_assert_int_eq(ftruncate(file, PAGE), 0);
    uint32_t *pages = buffer_map(file, 0, 2 * PAGE);
    ck_assert_int_eq(fill(pages, PAGE, 5), 0);
    ck_assert(pread(file, &word, sizeof(word), 8) == sizeof(word) && word == 5);
    ck_assert_int_eq(fill(pages, PAGE + 4, 5), EFAULT);
    ck_assert_int_eq(ftruncate(file, 0), 0);
    ck_assert_int_eq(fill(pages, 4, 5), EFAULT);
}
END_TEST

START_TEST(a_bound_buffer_hides_the_process_and_no_more)
{
    uint32_t *pages = map_pages(NULL, 3 * PAGE, PROT_READ | PROT_WRITE);
    uint32_t *middle = &pages[PAGE / sizeof(*pages)];
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    struct drm_heddle_bind_op op = {
        .flags = READ_WRITE, .handle = buffer.handle, .address = (uintptr_t)middle, .size = PAGE};

    ck_assert_int_eq(fill(pages, 3 * PAGE, 1), 0);
    ck_assert_int_eq(try_bind(client, op), 0);
    ck_assert_int_eq(fill(pages, 3 * PAGE, 2), 0);
    ck_assert(holds_only(pages, PAGE, 2) && holds_only(middle, PAGE, 1));
    ck_assert(holds_only(buffer.words, PAGE, 2));

    unbind(client, op.address, PAGE);
    ck_assert_int_eq(fill(pages, 3 * PAGE, 3), 0);
    ck_assert(holds_only(pages, 3 * PAGE, 3));
}
END_TEST

static uint64_t resident(void)
{
    return usage(client, "drm-resident-vram:");
}

START_TEST(a_managed_buffer_goes_to_whoever_touches_it)
{
    struct buffer buffer = buffer_create(client, 2 * MIB, MANAGED);
    struct buffer other = buffer_create(client, 2 * MIB, MANAGED);

    ck_assert_uint_eq(resident(), 0);
    write_sequence(buffer.words, buffer.size, 2);
    ck_assert_int_eq(exec_and_wait(copy_job(client, other.address, buffer.address, MIB)), 0);
    ck_assert_uint_eq(resident(), 4 * MIB);
    ck_assert(holds_sequence(other.words, MIB, 2));
    ck_assert(holds_only(&other.words[MIB / sizeof(uint32_t)], MIB, 0));
    ck_assert_uint_eq(resident(), 2 * MIB);
    ck_assert_uint_eq(usage(client, "heddle-preemptions:"), 0);
}
END_TEST

START_TEST(a_prefetch_spares_the_fault)
{
    struct buffer buffer = buffer_create(client, 2 * MIB, MANAGED);

    buffer.words[1] = 6;
    move_to_vram(client, &buffer);
    ck_assert_uint_eq(resident(), 2 * MIB);
    ck_assert_int_eq(exec_and_wait(copy_job(client, buffer.address, buffer.address + 4, 4)), 0);
    ck_assert_uint_eq(usage(client, "heddle-faults:"), 0);
    move_to_host(client, &buffer);
    ck_assert_uint_eq(resident(), 0);
    ck_assert_uint_eq(buffer.words[0], 6);
}
END_TEST

START_TEST(both_sides_get_on_when_they_share_a_managed_buffer)
{
    struct buffer buffer = buffer_create(client, 16 * PAGE, MANAGED);
    volatile struct gate *gate = (struct gate *)buffer.words;
    volatile uint32_t *counter = &buffer.words[100];

    gate->target = buffer.address + offsetof(struct gate, passed);
    uint32_t event = exec(gate_job_at(client, buffer.address));
    for (int i = 0; i < 100; i++) {
        await_beat(gate);
        *counter = *counter + 1;
    }
    gate_open(gate);
    ck_assert_int_eq(event_error(client, event), 0);
    ck_assert(*counter == 100 && gate->passed == 1);
}
END_TEST

START_TEST(one_job_goes_through_more_managed_memory_than_vram)
{
    enum {
        CHUNK = 4 * MIB,
        CHUNKS = 24
    };
    uint32_t *chunks[CHUNKS];

    for (uint64_t i = 0; i < CHUNKS; i++) {
        struct drm_heddle_bind_op op = {.flags = READ_WRITE,
                                        .handle = handle_create(client, CHUNK, MANAGED),
                                        .address = FREE_ADDRESS + i * CHUNK,
                                        .size = CHUNK};
        ck_assert_int_eq(try_bind(client, op), 0);
        chunks[i] = buffer_map(client->fd, mmap_offset(client, op.handle), CHUNK);
    }
    ck_assert_int_eq(exec_and_wait(fill_job(client, FREE_ADDRESS, (uint64_t)CHUNKS * CHUNK, 3)), 0);
    for (int i = 0; i < CHUNKS; i++)
        ck_assert(chunks[i][0] == 3 && chunks[i][CHUNK / sizeof(uint32_t) - 1] == 3);
}
END_TEST

START_TEST(a_managed_buffer_keeps_the_rights_of_its_mapping)
{
    uint64_t address = bind_anywhere(client, handle_create(client, PAGE, MANAGED), PAGE, READ_ONLY);
    uint32_t word = 1;

    ck_assert_int_eq(exec_and_wait(fill_job(client, address, 4, 1)), EFAULT);
    ck_assert_int_eq(exec_and_wait(copy_job(client, (uintptr_t)&word, address, 4)), 0);
    ck_assert_int_eq(exec_and_wait(fill_job(client, address, 4, 1)), EFAULT);
    ck_assert_uint_eq(word, 0);
}
END_TEST

void add_svm_tests(Suite *suite)
{
    TCase *group = add_group(suite, "svm");

    tcase_add_checked_fixture(group, use_long_queue, NULL);
    tcase_add_test(group, the_card_reaches_heap_stack_and_constants);
    tcase_add_test(group, the_card_has_only_the_rights_of_the_process);
    tcase_add_test(group, only_a_queue_that_asked_reaches_the_process);
    tcase_add_test(group, a_write_after_a_read_gets_a_page_of_its_own);
    tcase_add_test(group, a_forked_child_has_its_own_copy_and_no_other);
    tcase_add_test(group, a_running_kernel_follows_a_page_that_is_replaced);
    tcase_add_test(group, what_the_card_wrote_after_madv_free_is_kept);
    tcase_add_test(group, a_mapped_file_is_reached_up_to_its_end);
    tcase_add_test(group, a_bound_buffer_hides_the_process_and_no_more);
    tcase_add_test(group, a_managed_buffer_goes_to_whoever_touches_it);
    tcase_add_test(group, a_prefetch_spares_the_fault);
    tcase_add_test(group, both_sides_get_on_when_they_share_a_managed_buffer);
    tcase_add_test(group, one_job_goes_through_more_managed_memory_than_vram);
    tcase_add_test(group, a_managed_buffer_keeps_the_rights_of_its_mapping);
}
