// SPDX-License-Identifier: MIT
/* Changes to an address space, as the card then sees them. */
#include "tests/driver/fixture.h"

#define WORDS_A_PAGE (PAGE / sizeof(uint32_t))

static int poke(uint64_t address, uint32_t value)
{
    return run(fill_job(client, address, sizeof(value), value));
}

static struct drm_heddle_bind_op map_op(const struct buffer *buffer, uint64_t offset,
                                        uint64_t address, uint64_t size)
{
    return (struct drm_heddle_bind_op){.flags = READ_WRITE,
                                       .handle = buffer->handle,
                                       .offset = offset,
                                       .address = address,
                                       .size = size};
}

START_TEST(part_of_a_buffer_can_be_bound_again)
{
    static const uint64_t addresses[] = {HEDDLE_VA_SHARED_START, HEDDLE_VA_SHARED_END - PAGE,
                                         HEDDLE_VA_DEVICE_END - PAGE};
    struct buffer buffer = buffer_create(client, 3 * PAGE, IN_VRAM);

    ck_assert_int_eq(try_bind(client, map_op(&buffer, PAGE, addresses[_i], PAGE)), 0);
    ck_assert_int_eq(poke(addresses[_i], 1), 0);
    ck_assert_uint_eq(buffer.words[WORDS_A_PAGE], 1);
    ck_assert_int_eq(poke(addresses[_i] - 4, 1), EFAULT);
    ck_assert_int_eq(poke(addresses[_i] + PAGE, 1), EFAULT);
}
END_TEST

START_TEST(unbinding_the_middle_keeps_both_ends)
{
    struct buffer buffer = buffer_create(client, 2 * MIB, IN_VRAM);
    uint64_t hole = buffer.address + 5 * PAGE;

    ck_assert_int_eq(poke(hole, 1), 0);
    unbind(client, hole, PAGE);
    ck_assert_int_eq(poke(hole, 2), EFAULT);
    ck_assert_int_eq(poke(hole - 4, 3), 0);
    ck_assert_int_eq(poke(hole + PAGE, 4), 0);
    ck_assert_uint_eq(buffer.words[5 * WORDS_A_PAGE], 1);
    ck_assert_uint_eq(buffer.words[5 * WORDS_A_PAGE - 1], 3);
    ck_assert_uint_eq(buffer.words[6 * WORDS_A_PAGE], 4);
}
END_TEST

START_TEST(a_bind_replaces_what_lay_there)
{
    struct buffer old = buffer_create(client, 3 * PAGE, IN_VRAM);
    struct buffer patch = buffer_create(client, PAGE, IN_HOST);

    ck_assert_int_eq(run(fill_job(client, old.address, 3 * PAGE, 1)), 0);
    ck_assert_int_eq(try_bind(client, map_op(&patch, 0, old.address + PAGE, PAGE)), 0);
    ck_assert_int_eq(run(fill_job(client, old.address, 3 * PAGE, 2)), 0);
    ck_assert(holds_only(old.words, PAGE, 2));
    ck_assert(holds_only(old.words + WORDS_A_PAGE, PAGE, 1));
    ck_assert(holds_only(old.words + 2 * WORDS_A_PAGE, PAGE, 2));
    ck_assert(holds_only(patch.words, PAGE, 2));
}
END_TEST

START_TEST(rights_can_be_narrowed)
{
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    struct drm_heddle_bind_op op = map_op(&buffer, 0, buffer.address, PAGE);

    ck_assert_int_eq(poke(buffer.address, 1), 0);
    op.flags = READ_ONLY;
    ck_assert_int_eq(try_bind(client, op), 0);
    ck_assert_int_eq(poke(buffer.address, 2), EFAULT);
    ck_assert_uint_eq(buffer.words[0], 1);
}
END_TEST

START_TEST(a_buffer_lives_until_its_last_page_is_unbound)
{
    uint64_t free_before = card_info(client->fd).vram_free;
    uint32_t handle = handle_create(client, MIB, IN_VRAM);
    uint64_t address = bind_anywhere(client, handle, MIB, READ_WRITE);

    handle_close(client, handle);
    unbind(client, address + PAGE, PAGE);
    unbind(client, address + 2 * PAGE, MIB);
    ck_assert_int_eq(poke(address, 1), 0);
    ck_assert_uint_le(card_info(client->fd).vram_free, free_before - MIB);
    unbind(client, address, PAGE);
    ck_assert_uint_eq(card_info(client->fd).vram_free, free_before);
}
END_TEST

START_TEST(operations_apply_in_order_up_to_a_failure)
{
    struct buffer buffer = buffer_create(client, 2 * PAGE, IN_VRAM);
    struct drm_heddle_bind_op ops[] = {
        map_op(&buffer, 0, FREE_ADDRESS, 2 * PAGE),
        {.op = DRM_HEDDLE_BIND_UNMAP, .address = FREE_ADDRESS, .size = PAGE},
        map_op(&buffer, PAGE, FREE_ADDRESS, 2 * PAGE),
        map_op(&buffer, 0, FREE_ADDRESS, PAGE),
    };
    struct drm_heddle_vm_bind args = {.ops = {(uintptr_t)ops, COUNT_OF(ops), sizeof(ops[0])}};

    assert_errno(try_ioctl(client->fd, DRM_IOCTL_HEDDLE_VM_BIND, &args), EINVAL);
    ck_assert_uint_eq(args.done, 2);
    ck_assert_int_eq(poke(FREE_ADDRESS, 1), EFAULT);
    ck_assert_int_eq(poke(FREE_ADDRESS + PAGE, 1), 0);
}
END_TEST

/* An ordinary job keeps the hog's buffer from being evicted. */
START_TEST(a_bind_without_vram_for_tables_changes_nothing)
{
    struct buffer buffer = buffer_create(client, PAGE, IN_HOST);
    struct drm_heddle_bind_op op = map_op(&buffer, 0, FREE_ADDRESS, PAGE);
    struct client hog = client_open(0);
    volatile struct gate *gate;

    buffer_create(&hog, 62 * MIB, IN_VRAM);
    uint32_t fence = submit(gate_job(&hog, &gate));
    for (; card_info(client->fd).vram_free > PAGE; op.address += 2 * MIB)
        ck_assert_int_eq(try_bind(client, op), 0);

    /* This one needs two tables. */
    op.address = FREE_ADDRESS + 4096 * MIB;
    ck_assert_int_eq(try_bind(client, op), ENOMEM);
    ck_assert_uint_eq(card_info(client->fd).vram_free, PAGE);
    gate_open(gate);
    fence_wait(&hog, fence);
    ck_assert_int_eq(try_bind(client, op), 0);
}
END_TEST

START_TEST(a_file_has_a_limited_number_of_tables)
{
    struct buffer buffer = buffer_create(client, PAGE, IN_HOST);
    struct drm_heddle_bind_op op = map_op(&buffer, 0, FREE_ADDRESS, PAGE);
    uint64_t free_before = card_info(client->fd).vram_free;
    int error;

    while (!(error = try_bind(client, op)))
        op.address += 2 * MIB;
    ck_assert_int_eq(error, ENOMEM);
    /* It had five before: three upper ones, and one for each of its buffers. */
    ck_assert_uint_eq(free_before - card_info(client->fd).vram_free, (8192 - 5) * PAGE);
}
END_TEST

START_TEST(unbinding_under_a_running_kernel_faults_it)
{
    volatile struct gate *gate;
    struct job job = gate_job(client, &gate);
    uint32_t fence = submit(job);

    await_beat(gate);
    unbind(client, client->arena.address, client->arena.size);
    uint32_t beats = gate->beats;
    ck_assert_int_eq(fence_error(client, fence), EFAULT);
    ck_assert_uint_eq(gate->beats, beats);
}
END_TEST

START_TEST(other_binds_do_not_disturb_a_running_kernel)
{
    volatile struct gate *gate;
    uint32_t fence = submit(gate_job(client, &gate));
    uint32_t handle = handle_create(client, PAGE, IN_VRAM);

    for (int i = 0; i < 10; i++) {
        await_beat(gate);
        unbind(client, bind_anywhere(client, handle, PAGE, READ_WRITE), PAGE);
    }
    gate_open(gate);
    ck_assert_int_eq(fence_error(client, fence), 0);
}
END_TEST

void add_bind_tests(Suite *suite)
{
    TCase *group = add_group(suite, "bind");

    tcase_add_loop_test(group, part_of_a_buffer_can_be_bound_again, 0, 3);
    tcase_add_test(group, unbinding_the_middle_keeps_both_ends);
    tcase_add_test(group, a_bind_replaces_what_lay_there);
    tcase_add_test(group, rights_can_be_narrowed);
    tcase_add_test(group, a_buffer_lives_until_its_last_page_is_unbound);
    tcase_add_test(group, operations_apply_in_order_up_to_a_failure);
    tcase_add_test(group, a_bind_without_vram_for_tables_changes_nothing);
    tcase_add_test(group, a_file_has_a_limited_number_of_tables);
    tcase_add_test(group, unbinding_under_a_running_kernel_faults_it);
    tcase_add_test(group, other_binds_do_not_disturb_a_running_kernel);
}
