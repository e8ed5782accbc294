// SPDX-License-Identifier: MIT
#include "tests/support/device.h"

#define MAX_ARGUMENTS 8

cl_device_id first_device(void)
{
    cl_platform_id platform;
    cl_device_id device;

    ck_assert_int_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    ck_assert_int_eq(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    return device;
}

cl_context device_context(void)
{
    static cl_context context;

    if (!context) {
        cl_device_id device = first_device();

        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        ck_assert_ptr_nonnull(context);
    }
    return context;
}

cl_command_queue device_queue(void)
{
    static cl_command_queue queue;

    if (!queue) {
        queue = clCreateCommandQueueWithProperties(device_context(), first_device(), NULL, NULL);
        ck_assert_ptr_nonnull(queue);
    }
    return queue;
}

cl_program build_program(const char *source)
{
    static char log[1 << 20];
    const char *parts[] = {
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n",
        source,
    };
    cl_program program = clCreateProgramWithSource(device_context(), 2, parts, NULL, NULL);

    if (clBuildProgram(program, 0, NULL, "-cl-std=CL3.0 -w", NULL, NULL) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, first_device(), CL_PROGRAM_BUILD_LOG, sizeof(log), log,
                              NULL);
        ck_abort_msg("the build failed: %.1000s", log);
    }
    return program;
}

/* Returns the buffer, if the argument needs one. */
static cl_mem set_argument(cl_kernel kernel, cl_uint index, const struct argument *argument)
{
    if (!argument->data) {
        ck_assert_int_eq(clSetKernelArg(kernel, index, argument->size, argument->handle), 0);
        return NULL;
    }
    cl_mem buffer = clCreateBuffer(device_context(), CL_MEM_COPY_HOST_PTR, argument->size,
                                   argument->data, NULL);
    ck_assert_ptr_nonnull(buffer);
    ck_assert_int_eq(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer), CL_SUCCESS);
    return buffer;
}

void run_kernel(cl_program program, const char *name, size_t items, size_t group_size,
                const struct argument *arguments)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem buffers[MAX_ARGUMENTS];
    cl_uint count = 0;

    ck_assert_msg(kernel, "there is no kernel %s", name);
    for (; arguments[count].size; count++) {
        ck_assert_uint_lt(count, MAX_ARGUMENTS);
        buffers[count] = set_argument(kernel, count, &arguments[count]);
    }
    ck_assert_int_eq(clEnqueueNDRangeKernel(device_queue(), kernel, 1, NULL, &items,
                                            group_size ? &group_size : NULL, 0, NULL, NULL),
                     CL_SUCCESS);
    for (cl_uint i = 0; i < count; i++) {
        if (!buffers[i])
            continue;
        ck_assert_int_eq(clEnqueueReadBuffer(device_queue(), buffers[i], CL_TRUE, 0,
                                             arguments[i].size, arguments[i].data, 0, NULL, NULL),
                         CL_SUCCESS);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
}

void read_image(cl_mem image, const size_t size[3], void *texels)
{
    const size_t origin[3] = {0};

    ck_assert_int_eq(clEnqueueReadImage(device_queue(), image, CL_TRUE, origin, size, 0, 0, texels,
                                        0, NULL, NULL),
                     CL_SUCCESS);
}

void add_test(Suite *suite, const TTest *test, size_t count)
{
    TCase *one = tcase_create(test->name);

    tcase_add_loop_test(one, test, 0, count);
    suite_add_tcase(suite, one);
}
