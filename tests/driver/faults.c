// SPDX-License-Identifier: MIT
/* A job that goes wrong fails, and takes nothing else with it. */
#include "tests/driver/fixture.h"

static struct client bystander;
static volatile struct gate *bystander_gate;
static uint32_t bystander_fence;

static void start_bystander(void)
{
    bystander = client_open(0);
    bystander_fence = submit(gate_job(&bystander, &bystander_gate));
    await_beat(bystander_gate);
}

static void check_survivors(void)
{
    assert_works(client);
    gate_open(bystander_gate);
    ck_assert_int_eq(fence_error(&bystander, bystander_fence), 0);
}

static const struct {
    uint32_t instruction;
    enum heddle_status status;
    int error;
} bad_kernels[] = {
    {0x00052283 /* lw t0, 0(a0) */, HEDDLE_STATUS_READ_FAULT, EFAULT},
    {0x00052023 /* sw zero, 0(a0) */, HEDDLE_STATUS_WRITE_FAULT, EFAULT},
    {0x00050067 /* jr a0 */, HEDDLE_STATUS_FETCH_FAULT, EFAULT},
    {0x00100073 /* ebreak */, HEDDLE_STATUS_TRAP, EIO},
    {0xffffffff, HEDDLE_STATUS_ILLEGAL_INSTRUCTION, EIO},
};

START_TEST(a_kernel_that_faults)
{
    uint64_t code = arena_add(client, &bad_kernels[_i].instruction, 4);
    struct job job = launch_job(client, code, 4, FREE_ADDRESS, 1);

    ck_assert_int_eq(run(job), bad_kernels[_i].error);
    ck_assert_uint_eq(job.record->status, bad_kernels[_i].status);
    if (bad_kernels[_i].error == EFAULT)
        ck_assert_uint_eq(job.record->fault.address, FREE_ADDRESS);
}
END_TEST

START_TEST(code_that_is_not_executable)
{
    struct buffer code = buffer_create(client, PAGE, IN_VRAM);
    ck_assert_int_eq(run(launch_job(client, code.address, 4, 0, 1)), EFAULT);
}
END_TEST

START_TEST(a_copy_past_the_end_of_a_buffer)
{
    struct buffer buffer = buffer_create(client, PAGE, IN_VRAM);
    struct job job = fill_job(client, buffer.address, PAGE + 4, 1);

    ck_assert_int_eq(run(job), EFAULT);
    ck_assert_uint_eq(job.record->fault.address, buffer.address + PAGE);
}
END_TEST

START_TEST(commands_that_are_not_mapped)
{
    struct job job = marker_job(client);

    job.commands = FREE_ADDRESS;
    ck_assert_int_eq(run(job), EFAULT);
}
END_TEST

START_TEST(an_unknown_packet)
{
    struct job job = marker_job(client);
    struct heddle_packet_header *header = arena_pointer(client, job.commands);

    header->opcode = 99;
    ck_assert_int_eq(run(job), EINVAL);
}
END_TEST

void add_fault_tests(Suite *suite)
{
    TCase *group = add_group(suite, "faults");

    tcase_add_checked_fixture(group, start_bystander, check_survivors);
    tcase_add_loop_test(group, a_kernel_that_faults, 0, COUNT_OF(bad_kernels));
    tcase_add_test(group, code_that_is_not_executable);
    tcase_add_test(group, a_copy_past_the_end_of_a_buffer);
    tcase_add_test(group, commands_that_are_not_mapped);
    tcase_add_test(group, an_unknown_packet);
}
