/* SPDX-License-Identifier: MIT */
/* Running kernels on the first OpenCL device. Any error fails the test. */
#ifndef HEDDLE_TESTS_SUPPORT_DEVICE_H
#define HEDDLE_TESTS_SUPPORT_DEVICE_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "tests/support/check_main.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define SUCCEEDS(call) ck_assert_int_eq(call, CL_SUCCESS)

cl_device_id first_device(void);
cl_context device_context(void);
cl_command_queue device_queue(void);

/* Builds OpenCL C 3.0, with half and the 64-bit atomics enabled. */
cl_program build_program(const char *source);

/* Host memory, which the kernel sees as a buffer and may change. Or anything else, as it is. */
struct argument {
    void *data;
    size_t size;
    const void *handle;
};

#define BUFFER(object) {.data = &(object), .size = sizeof(object)}
#define HANDLE(object) {.handle = &(object), .size = sizeof(void *)}

#define VALUE(object) {.handle = &(object), .size = sizeof(object)}
#define LOCAL(bytes)  {.size = (bytes)}

/* `arguments` ends with one of size zero. A group size of zero leaves it to the runtime. */
void run_kernel(cl_program program, const char *name, size_t items, size_t group_size,
                const struct argument *arguments);

void read_image(cl_mem image, const size_t size[3], void *texels);

/* Adds a test as a case of its own name, to be run with _i from 0 to count - 1. */
void add_test(Suite *suite, const TTest *test, size_t count);

#endif
