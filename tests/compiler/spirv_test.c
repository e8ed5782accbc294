// SPDX-License-Identifier: MIT
/* The SPIR-V that Clang makes of spirv_kernels.cl gives the results that the source gives. */
#include "tests/support/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS 64

struct buffers {
    int out[ITEMS], in[4 * ITEMS];
};

static char file[1 << 20];

static size_t read_file(const char *folder, const char *name)
{
    char path[4096];

    snprintf(path, sizeof(path), "%s/%s", folder, name);
    FILE *stream = fopen(path, "rb");
    ck_assert_msg(stream, "cannot open %s", path);
    size_t size = fread(file, 1, sizeof(file) - 1, stream);
    fclose(stream);
    file[size] = '\0';
    return size;
}

static struct buffers results_of(cl_program program, const char *kernel)
{
    struct buffers buffers = {0};
    unsigned seed = 1;

    for (size_t i = 0; i < COUNT_OF(buffers.in); i++)
        buffers.in[i] = (int)(rand_r(&seed) * 3U);
    run_kernel(program, kernel, ITEMS, ITEMS,
               (struct argument[]){BUFFER(buffers.out), BUFFER(buffers.in), {0}});
    return buffers;
}

START_TEST(clangs_modules_agree_with_their_source)
{
    static cl_program source;
    char names[4096];
    cl_int error;

    if (!source) {
        read_file(getenv("HEDDLE_SOURCE"), "tests/compiler/spirv_kernels.cl");
        source = build_program(file);
    }
    size_t size = read_file(SPIRV_FOLDER, _i ? "O2.spv" : "O0.spv");
    cl_program module = clCreateProgramWithIL(device_context(), file, size, &error);
    SUCCEEDS(error);
    error = clBuildProgram(module, 0, NULL, NULL, NULL, NULL);
    clGetProgramBuildInfo(module, first_device(), CL_PROGRAM_BUILD_LOG, sizeof(file), file, NULL);
    ck_assert_msg(!error, "the build failed: %.1000s", file);

    SUCCEEDS(clGetProgramInfo(source, CL_PROGRAM_KERNEL_NAMES, sizeof(names), names, NULL));
    ck_assert_ptr_nonnull(strchr(names, ';'));
    for (char *rest = names, *name; (name = strtok_r(rest, ";", &rest));) {
        struct buffers expected = results_of(source, name), actual = results_of(module, name);
        ck_assert_msg(!memcmp(&actual, &expected, sizeof(actual)), "kernel %s differs", name);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spirv");

    add_test(suite, clangs_modules_agree_with_their_source, 2);
    return suite;
}
