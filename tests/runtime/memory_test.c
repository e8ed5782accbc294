// SPDX-License-Identifier: MIT
/* Buffers and images, by each route that a transfer can take. */
#include "tests/support/device.h"

#include <linux/capability.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LARGE ((size_t)9 << 20)

static const cl_mem_flags flags[] = {0, CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR,
                                     CL_MEM_ALLOC_HOST_PTR,
                                     CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR};

/* It starts at an odd address. */
static cl_uchar *pattern(size_t size, unsigned seed)
{
    cl_uchar *block = malloc(size + 1), *bytes = block + 1;

    for (size_t i = 0; i < size; i++)
        bytes[i] = i % 251 + seed;
    return bytes;
}

static void expect_bytes(cl_mem buffer, size_t size, const void *expected)
{
    cl_uchar *got = pattern(size, 77);

    SUCCEEDS(clEnqueueReadBuffer(device_queue(), buffer, CL_TRUE, 0, size, got, 0, NULL, NULL));
    ck_assert(memcmp(got, expected, size) == 0);
    free(got - 1);
}

static void add_one(cl_mem buffer, size_t size)
{
    static cl_program program;

    if (!program)
        program = build_program("kernel void run(global uchar *p) { p[get_global_id(0)]++; }");
    run_kernel(program, "run", size, 0, (struct argument[]){HANDLE(buffer), {0}});
}

static void check_round_trip(cl_mem_flags kind, size_t size)
{
    cl_command_queue queue = device_queue();
    bool has_host = kind & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR);
    cl_uchar *host = pattern(size, 0), *next = pattern(size, 1);
    cl_mem buffer = clCreateBuffer(device_context(), kind, size, has_host ? host : NULL, NULL);

    if (!has_host)
        SUCCEEDS(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, host, 0, NULL, NULL));
    add_one(buffer, size);
    expect_bytes(buffer, size, next);

    cl_uchar *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 3,
                                          size - 3, 0, NULL, NULL, NULL);
    ck_assert(mapped && memcmp(mapped, next + 3, size - 3) == 0);
    ck_assert((mapped == host + 3) == (kind == CL_MEM_USE_HOST_PTR));
    mapped[size - 4] = next[size - 1] = 200;
    SUCCEEDS(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    expect_bytes(buffer, size, next);
    SUCCEEDS(clReleaseMemObject(buffer));
    free(host - 1);
    free(next - 1);
}

START_TEST(bytes_come_back_with_every_flag)
{
    check_round_trip(flags[_i], 100);
    check_round_trip(flags[_i], LARGE);
}
END_TEST

/* Only the kernel's driver pins pages, so a hosted run takes the usual route. */
START_TEST(large_transfers_work_when_pinning_is_refused)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {0};

    ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}), 0);
    ck_assert_int_eq(syscall(SYS_capset, &header, none), 0);
    check_round_trip(flags[_i], LARGE);
}
END_TEST

START_TEST(sub_buffers_start_at_their_origins)
{
    cl_uchar *bytes = pattern(1024, 0);
    cl_mem whole = clCreateBuffer(device_context(), CL_MEM_COPY_HOST_PTR, 1024, bytes, NULL);
    cl_mem parts[2];
    cl_int error;

    for (size_t i = 0; i < 2; i++)
        parts[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){128 + 512 * i, 100}, NULL);
    add_one(parts[0], 100);
    SUCCEEDS(clEnqueueCopyBuffer(device_queue(), parts[0], parts[1], 10, 20, 30, 0, NULL, NULL));
    SUCCEEDS(clEnqueueFillBuffer(device_queue(), parts[1], "ab", 2, 96, 4, 0, NULL, NULL));
    for (size_t i = 128; i < 228; i++)
        bytes[i]++;
    memmove(bytes + 660, bytes + 138, 30);
    memmove(bytes + 736, (char[]){'a', 'b', 'a', 'b'}, 4);
    expect_bytes(whole, 1024, bytes);
    expect_bytes(parts[1], 100, bytes + 640);
    free(bytes - 1);

    clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){64, 8}, &error);
    ck_assert_int_eq(error, CL_MISALIGNED_SUB_BUFFER_OFFSET);
}
END_TEST

START_TEST(rectangles_follow_both_pitches)
{
    static const size_t from[] = {1, 2, 1}, to[] = {2, 1, 0}, box[] = {3, 2, 2};
    cl_uchar *source = pattern(512, 0), got[64] = {0};
    cl_mem buffer = clCreateBuffer(device_context(), CL_MEM_COPY_HOST_PTR, 512, source, NULL);

    SUCCEEDS(clEnqueueReadBufferRect(device_queue(), buffer, CL_TRUE, from, to, box, 10, 50, 8, 32,
                                     got, 0, NULL, NULL));
    for (size_t i = 0; i < 64; i++) {
        size_t x = i % 8 - 2, y = i / 8 % 4 - 1, z = i / 32;

        ck_assert_uint_eq(got[i], x < 3 && y < 2 ? source[71 + x + 10 * y + 50 * z] : 0);
    }
    free(source - 1);
    ck_assert_int_eq(clEnqueueCopyBufferRect(device_queue(), buffer, buffer, from, to, box, 10, 50,
                                             10, 50, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
}
END_TEST

START_TEST(a_volume_can_be_filled_and_copied_in_part)
{
    const cl_image_desc volume = {CL_MEM_OBJECT_IMAGE3D, 4, 3, 2, .num_samples = 0};
    const size_t zero[3] = {0}, corner[] = {2, 1, 1}, all[] = {4, 3, 2}, part[] = {2, 2, 1};
    cl_ushort texels[2][3][4];
    cl_mem images[2];

    for (unsigned i = 0; i < 2; i++) {
        images[i] = clCreateImage(device_context(), 0, &(cl_image_format){CL_R, CL_UNORM_INT16},
                                  &volume, NULL, NULL);
        SUCCEEDS(clEnqueueFillImage(device_queue(), images[i], (cl_float[4]){(float)i}, zero, all,
                                    0, NULL, NULL));
    }
    SUCCEEDS(clEnqueueCopyImage(device_queue(), images[1], images[0], zero, corner, part, 0, NULL,
                                NULL));
    read_image(images[0], all, texels);
    for (unsigned i = 0; i < 24; i++)
        ck_assert_uint_eq(texels[i / 12][i / 4 % 3][i % 4], i >= 16 && i % 4 >= 2 ? 65535 : 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory");

    add_test(suite, bytes_come_back_with_every_flag, COUNT_OF(flags));
    add_test(suite, large_transfers_work_when_pinning_is_refused, 3);
    add_test(suite, sub_buffers_start_at_their_origins, 1);
    add_test(suite, rectangles_follow_both_pitches, 1);
    add_test(suite, a_volume_can_be_filled_and_copied_in_part, 1);
    return suite;
}
