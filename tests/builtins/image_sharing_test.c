// SPDX-License-Identifier: MIT
/* Images that are read and written at once, or share their memory; and sRGB and depth formats. */
#include "tests/support/device.h"

#include <math.h>

static cl_mem create_image(cl_image_format format, size_t width, size_t height, size_t pitch,
                           cl_mem parent)
{
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = pitch,
                                 .mem_object = parent};
    cl_int error;
    cl_mem image = clCreateImage(device_context(), 0, &format, &description, NULL, &error);

    SUCCEEDS(error);
    return image;
}

START_TEST(a_kernel_changes_a_buffer_through_an_image)
{
    cl_int rows[3][5] = {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}, {11, 12, 13, 14, 15}};
    const cl_int expected[3][5] = {
        {21, 41, 61, 4, 5}, {121, 141, 161, 9, 10}, {11, 12, 13, 14, 15}};
    cl_mem buffer =
        clCreateBuffer(device_context(), CL_MEM_COPY_HOST_PTR, sizeof(rows), rows, NULL);
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_mem image = create_image(format, 3, 2, sizeof(rows[0]), buffer);
    cl_int error;

    run_kernel(build_program("kernel void run(read_write image2d_t image) {"
                             "    int2 at = {get_global_id(0) % 3, get_global_id(0) / 3};"
                             "    write_imagei(image, at, read_imagei(image, at) * 20);"
                             "    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, "
                             "memory_order_acq_rel, memory_scope_work_item);"
                             "    write_imagei(image, at, read_imagei(image, at) + 1); }"),
               "run", 6, 0, (struct argument[]){HANDLE(image), {0}});
    SUCCEEDS(
        clEnqueueReadBuffer(device_queue(), buffer, CL_TRUE, 0, sizeof(rows), rows, 0, NULL, NULL));
    ck_assert_mem_eq(rows, expected, sizeof(rows));

    clCreateImage(device_context(), 0, &format,
                  &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4, 4, .mem_object = buffer}, NULL,
                  &error);
    ck_assert_int_eq(error, CL_INVALID_IMAGE_DESCRIPTOR);
}
END_TEST

START_TEST(every_srgb_byte_is_decoded_and_encoded_again)
{
    cl_uchar bytes[256][4], again[256][4];
    cl_float colours[256][4];
    cl_mem plain = create_image((cl_image_format){CL_RGBA, CL_UNORM_INT8}, 256, 1, 0, NULL);
    cl_mem srgb = create_image((cl_image_format){CL_sRGBA, CL_UNORM_INT8}, 256, 1, 0, plain);
    cl_mem copy = create_image((cl_image_format){CL_sBGRA, CL_UNORM_INT8}, 256, 1, 0, NULL);
    const size_t origin[3] = {0}, size[] = {256, 1, 1};

    for (int i = 0; i < 256 * 4; i++)
        bytes[i / 4][i % 4] = i / 4;
    SUCCEEDS(clEnqueueWriteImage(device_queue(), plain, CL_TRUE, origin, size, 0, 0, bytes, 0, NULL,
                                 NULL));
    run_kernel(
        build_program(
            "kernel void run(image2d_t in, write_only image2d_t out, global float4 *colours) {"
            "    int2 at = {get_global_id(0), 0};"
            "    write_imagef(out, at, colours[at.x] = read_imagef(in, at)); }"),
        "run", 256, 0, (struct argument[]){HANDLE(srgb), HANDLE(copy), BUFFER(colours), {0}});
    for (int i = 0; i < 256; i++) {
        double c = i / 255.0;

        ck_assert_double_eq_tol(colours[i][1],
                                c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4), 1e-5);
        ck_assert_double_eq_tol(colours[i][3], c, 1e-6);
    }
    read_image(copy, size, again);
    ck_assert_mem_eq(again, bytes, sizeof(bytes));

    SUCCEEDS(clEnqueueFillImage(device_queue(), srgb, colours[77], origin, size, 0, NULL, NULL));
    read_image(plain, size, again);
    ck_assert_mem_eq(again[0], bytes[77], sizeof(bytes[0]));
}
END_TEST

START_TEST(depths_are_filtered_and_their_border_is_zero)
{
    cl_mem image =
        create_image((cl_image_format){CL_DEPTH, _i ? CL_FLOAT : CL_UNORM_INT16}, 2, 1, 0, NULL);
    cl_program program = build_program("kernel void put(write_only image2d_depth_t image) { "
                                       "write_imagef(image, (int2)(1, 0), 0.6f); }"
                                       "kernel void get(image2d_depth_t image, global float *out) {"
                                       "    const sampler_t blend = CLK_FILTER_LINEAR | "
                                       "CLK_ADDRESS_CLAMP | CLK_NORMALIZED_COORDS_FALSE;"
                                       "    out[0] = read_imagef(image, blend, (float2)(1, 0.5f));"
                                       "    out[1] = read_imagef(image, blend, (float2)(9, 9)); }");
    cl_float out[2] = {-1, -1};

    SUCCEEDS(clEnqueueFillImage(device_queue(), image, &(cl_float){0.2F}, (size_t[3]){0},
                                (size_t[]){2, 1, 1}, 0, NULL, NULL));
    run_kernel(program, "put", 1, 0, (struct argument[]){HANDLE(image), {0}});
    run_kernel(program, "get", 1, 0, (struct argument[]){HANDLE(image), BUFFER(out), {0}});
    ck_assert_double_eq_tol(out[0], 0.4, 1e-5);
    ck_assert_double_eq(out[1], 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("image sharing");

    add_test(suite, a_kernel_changes_a_buffer_through_an_image, 1);
    add_test(suite, every_srgb_byte_is_decoded_and_encoded_again, 1);
    add_test(suite, depths_are_filtered_and_their_border_is_zero, 2);
    return suite;
}
