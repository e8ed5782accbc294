// SPDX-License-Identifier: MIT
/* Memory that moves: out of VRAM and back, on demand, and between cards. Each card has 16 MiB. */
#include "tests/support/device.h"
#include "uapi/heddle_opencl.h"
#include "uapi/heddle_preset.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB  ((size_t)1 << 20)
#define VRAM (16 * MIB)
#define SIZE (4 * MIB)
/* Kernels touch the first word of each page. */
#define STRIDE 1024
#define PAGES  (SIZE / 4096)

static const char *source =
    "global int launches;"
    "kernel void add(global int *p) { p[get_global_id(0) * 1024]++; }"
    "kernel void count(global int *p) { *p = ++launches; }"
    "kernel void put(write_only pipe int p) { write_pipe(p, &launches); }"
    "kernel void get(read_only pipe int p, global int *out) { read_pipe(p, out); }"
    "kernel void spin(global atomic_int *flags, global volatile int *p, global volatile int *q) {"
    "    int laps = 0;"
    "    atomic_store(flags + 1, 1);"
    "    for (; !atomic_load(flags); laps++) { ++*p; ++*q; }"
    "    atomic_store(flags + 1, laps); }";

struct user {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
};

static struct user make_user(cl_uint device_count, const cl_device_id *devices)
{
    struct user user = {.context = clCreateContext(NULL, device_count, devices, NULL, NULL, NULL)};

    user.queue = clCreateCommandQueue(user.context, devices[0], 0, NULL);
    user.program = clCreateProgramWithSource(user.context, 1, &source, NULL, NULL);
    SUCCEEDS(clBuildProgram(user.program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    return user;
}

static struct user user_of_first_card(void)
{
    return make_user(1, (cl_device_id[]){first_device()});
}

static cl_mem filled_buffer(struct user user, size_t size, cl_int value)
{
    cl_int error;
    cl_mem buffer = clCreateBuffer(user.context, 0, size, NULL, &error);

    SUCCEEDS(error);
    SUCCEEDS(clEnqueueFillBuffer(user.queue, buffer, &value, 4, 0, size, 0, NULL, NULL));
    return buffer;
}

static void launch(struct user user, const char *name, size_t items, cl_mem first, cl_mem second)
{
    cl_kernel kernel = clCreateKernel(user.program, name, NULL);

    SUCCEEDS(clSetKernelArg(kernel, 0, sizeof(cl_mem), &first));
    if (second)
        SUCCEEDS(clSetKernelArg(kernel, 1, sizeof(cl_mem), &second));
    SUCCEEDS(clEnqueueNDRangeKernel(user.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    SUCCEEDS(clReleaseKernel(kernel));
}

static cl_int add_to_shared(struct user user, cl_int *pointer, size_t pages)
{
    cl_kernel kernel = clCreateKernel(user.program, "add", NULL);

    SUCCEEDS(clSetKernelArgSVMPointer(kernel, 0, pointer));
    SUCCEEDS(clEnqueueNDRangeKernel(user.queue, kernel, 1, NULL, &pages, NULL, 0, NULL, NULL));
    SUCCEEDS(clReleaseKernel(kernel));
    return clFinish(user.queue);
}

static cl_int word_at(struct user user, cl_mem buffer, size_t offset)
{
    cl_int word;

    SUCCEEDS(clEnqueueReadBuffer(user.queue, buffer, CL_TRUE, offset, 4, &word, 0, NULL, NULL));
    return word;
}

/* It was filled with a value, and then added to so often. */
static void expect_pages(struct user user, cl_mem buffer, cl_int value, cl_int additions)
{
    static cl_int words[PAGES][STRIDE];
    size_t wrong = 0;

    SUCCEEDS(clEnqueueReadBuffer(user.queue, buffer, CL_TRUE, 0, SIZE, words, 0, NULL, NULL));
    for (size_t i = 0; i < PAGES; i++)
        wrong += words[i][0] != value + additions || words[i][STRIDE - 1] != value;
    ck_assert_uint_eq(wrong, 0);
}

/* In one context, and in four that take turns. */
START_TEST(buffers_add_up_to_four_times_the_vram)
{
    const size_t count = _i ? 4 : 1;
    struct user users[4];
    cl_mem buffers[4 * VRAM / SIZE];

    for (size_t i = 0; i < count; i++)
        users[i] = user_of_first_card();
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = filled_buffer(users[i % count], SIZE, (cl_int)i * 100);
    for (size_t i = 0; i < 2 * COUNT_OF(buffers); i++)
        launch(users[i % count], "add", PAGES, buffers[i % COUNT_OF(buffers)], NULL);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        expect_pages(users[i % count], buffers[i], (cl_int)i * 100, 2);
}
END_TEST

/* Whatever else was in VRAM is used less recently than these. */
static void crowd_out(struct user user)
{
    cl_mem buffers[VRAM / SIZE + 1];

    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = filled_buffer(user, SIZE, -1);
    SUCCEEDS(clFinish(user.queue));
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        SUCCEEDS(clReleaseMemObject(buffers[i]));
}

START_TEST(every_kind_of_object_survives_eviction)
{
    const size_t origin[3] = {0}, all[] = {512, 512, 1}, corner[] = {511, 511, 0},
                 one[] = {1, 1, 1};
    struct user user = user_of_first_card();
    cl_mem small = clCreateBuffer(user.context, CL_MEM_COPY_HOST_PTR, 4, &(cl_int){0}, NULL);
    cl_mem pipe = clCreatePipe(user.context, 0, 4, 1 << 16, NULL, NULL);
    cl_mem whole = filled_buffer(user, SIZE, 5);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){4096, 4096}, NULL);
    cl_mem image = clCreateImage(
        user.context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32},
        &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 512, 512, .num_samples = 0}, NULL, NULL);
    cl_int *shared = clSVMAlloc(user.context, 0, MIB, 0), word;

    SUCCEEDS(clEnqueueFillImage(user.queue, image, (cl_int[4]){9}, origin, all, 0, NULL, NULL));
    SUCCEEDS(clEnqueueSVMMemFill(user.queue, shared, &(cl_int){20}, 4, MIB, 0, NULL, NULL));
    launch(user, "count", 1, small, NULL);
    launch(user, "put", 1, pipe, NULL);
    cl_int *mapped =
        clEnqueueMapBuffer(user.queue, whole, CL_TRUE, CL_MAP_WRITE, 4096, 4, 0, NULL, NULL, NULL);
    crowd_out(user);

    *mapped += 10;
    SUCCEEDS(clEnqueueUnmapMemObject(user.queue, whole, mapped, 0, NULL, NULL));
    SUCCEEDS(clEnqueueMigrateMemObjects(user.queue, 1, &whole, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL,
                                        NULL));
    launch(user, "add", 1, part, NULL);
    ck_assert_int_eq(word_at(user, whole, 4096), 16);
    launch(user, "count", 1, small, NULL);
    ck_assert_int_eq(word_at(user, small, 0), 2);
    launch(user, "get", 1, pipe, small);
    ck_assert_int_eq(word_at(user, small, 0), 1);
    SUCCEEDS(
        clEnqueueReadImage(user.queue, image, CL_TRUE, corner, one, 0, 0, &word, 0, NULL, NULL));
    ck_assert_int_eq(word, 9);
    SUCCEEDS(add_to_shared(user, shared, 1));
    SUCCEEDS(clEnqueueSVMMemcpy(user.queue, CL_TRUE, &word, shared, 4, 0, NULL, NULL));
    ck_assert_int_eq(word, 21);
}
END_TEST

/* It has most of VRAM, so it must give some up while it runs, and lose none of its writes. */
START_TEST(an_endless_kernel_holds_up_no_other_context)
{
    struct user hog = user_of_first_card(), other = user_of_first_card();
    atomic_int *flags =
        clSVMAlloc(hog.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 0);
    cl_mem held[] = {filled_buffer(hog, 6 * MIB, 0), filled_buffer(hog, 6 * MIB, 0)};
    cl_kernel spin = clCreateKernel(hog.program, "spin", NULL);

    SUCCEEDS(clSetKernelArgSVMPointer(spin, 0, flags));
    for (cl_uint i = 0; i < COUNT_OF(held); i++)
        SUCCEEDS(clSetKernelArg(spin, i + 1, sizeof(cl_mem), &held[i]));
    SUCCEEDS(clEnqueueTask(hog.queue, spin, 0, NULL, NULL));
    while (!flags[1])
        usleep(1000);

    cl_mem buffer = filled_buffer(other, SIZE, 7);
    launch(other, "add", PAGES, buffer, NULL);
    expect_pages(other, buffer, 7, 1);
    flags[0] = 1;
    SUCCEEDS(clFinish(hog.queue));
    for (size_t i = 0; i < COUNT_OF(held); i++)
        ck_assert_int_eq(word_at(hog, held[i], 0), flags[1]);
}
END_TEST

/* Evicted buffers count as the process's data only in a hosted run. */
START_TEST(running_out_of_host_memory_is_an_error_that_passes)
{
    struct user user = user_of_first_card();
    cl_mem kept = filled_buffer(user, SIZE, 3), buffers[1024];
    cl_int error = CL_SUCCESS;
    struct rlimit limit;
    char sizes[128] = "", *size = sizes;
    size_t count = 0, data_pages = 0;

    SUCCEEDS(clFinish(user.queue));
    FILE *file = fopen("/proc/self/statm", "re");
    ck_assert(file && fgets(sizes, sizeof(sizes), file));
    fclose(file);
    for (int field = 0; field < 6; field++)
        data_pages = strtoul(size, &size, 10);
    ck_assert_int_eq(getrlimit(RLIMIT_DATA, &limit), 0);
    ck_assert_int_eq(
        setrlimit(RLIMIT_DATA, &(struct rlimit){data_pages * 4096 + 64 * MIB, limit.rlim_max}), 0);
    while (!error && count < COUNT_OF(buffers))
        buffers[count++] = clCreateBuffer(user.context, 0, SIZE, NULL, &error);
    ck_assert_int_eq(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    for (size_t i = 0; i + 1 < count; i++)
        SUCCEEDS(clReleaseMemObject(buffers[i]));
    expect_pages(user, filled_buffer(user, SIZE, 4), 4, 0);
    expect_pages(user, kept, 3, 0);
}
END_TEST

/* Managed memory. Its last chunk is a part of one. */

#define MANAGED_PAGES (PAGES + 3)
#define MANAGED_SIZE  (MANAGED_PAGES * 4096)

static cl_int *allocate_managed(struct user user)
{
    cl_int *memory = clSVMAlloc(user.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, MANAGED_SIZE, 0);

    ck_assert_ptr_nonnull(memory);
    return memory;
}

static void add_on_host(cl_int *memory, cl_int expected)
{
    size_t wrong = 0;

    for (size_t i = 0; i < MANAGED_PAGES; i++)
        wrong += memory[i * STRIDE]++ != expected;
    ck_assert_uint_eq(wrong, 0);
}

/* Together they are larger than VRAM. The second time, each side's turn is prefetched. */
START_TEST(fine_grained_memory_follows_whoever_touches_it)
{
    struct user user = user_of_first_card();
    cl_int *memories[5];

    for (size_t i = 0; i < COUNT_OF(memories); i++)
        memories[i] = allocate_managed(user);
    for (size_t turn = 0; turn < 2 * COUNT_OF(memories); turn++) {
        cl_int *memory = memories[turn % COUNT_OF(memories)];
        const void *pointers[] = {memory};

        if (_i)
            SUCCEEDS(clEnqueueSVMMigrateMem(user.queue, 1, pointers, NULL,
                                            CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
        SUCCEEDS(clFinish(user.queue));
        add_on_host(memory, turn < COUNT_OF(memories) ? 0 : 2);
        if (_i)
            SUCCEEDS(clEnqueueSVMMigrateMem(user.queue, 1, pointers, NULL, 0, 0, NULL, NULL));
        SUCCEEDS(add_to_shared(user, memory, MANAGED_PAGES));
    }
    for (size_t i = 0; i < COUNT_OF(memories); i++) {
        add_on_host(memories[i], 4);
        clSVMFree(user.context, memories[i]);
    }
}
END_TEST

START_TEST(fine_grained_memory_is_still_the_process_s_own)
{
    struct user user = user_of_first_card();
    cl_int *memory = allocate_managed(user), *copy = allocate_managed(user), status;
    cl_mem buffer = clCreateBuffer(user.context, 0, MANAGED_SIZE, NULL, NULL);
    int file = memfd_create("managed", 0);

    SUCCEEDS(add_to_shared(user, memory, MANAGED_PAGES));
    if (!fork())
        _exit(memory[PAGES * STRIDE]++ != 1);
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);

    SUCCEEDS(add_to_shared(user, memory, MANAGED_PAGES));
    ck_assert_int_eq(write(file, memory, MANAGED_SIZE), MANAGED_SIZE);
    SUCCEEDS(add_to_shared(user, copy, MANAGED_PAGES));
    ck_assert_int_eq(pread(file, copy, MANAGED_SIZE, 0), MANAGED_SIZE);
    add_on_host(copy, 2);

    SUCCEEDS(
        clEnqueueWriteBuffer(user.queue, buffer, CL_FALSE, 0, MANAGED_SIZE, copy, 0, NULL, NULL));
    SUCCEEDS(
        clEnqueueReadBuffer(user.queue, buffer, CL_TRUE, 0, MANAGED_SIZE, memory, 0, NULL, NULL));
    add_on_host(memory, 3);
    ck_assert_int_eq(add_to_shared(user, memory + MANAGED_PAGES * STRIDE - 1, 2),
                     CL_OUT_OF_RESOURCES);
}
END_TEST

/* Peer to peer. */

START_TEST(buffers_go_from_card_to_card_while_vram_is_short)
{
    cl_device_id devices[2];
    cl_platform_id platform;
    cl_mem buffers[VRAM / SIZE + 2];
    union heddle_preset_words card;
    cl_ulong start, end;
    cl_event fetch;

    SUCCEEDS(clGetPlatformIDs(1, &platform, NULL));
    SUCCEEDS(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 2, devices, NULL));
    struct user first = make_user(2, devices), second = first;
    second.queue = clCreateCommandQueue(first.context, devices[1], CL_QUEUE_PROFILING_ENABLE, NULL);

    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = filled_buffer(first, SIZE, (cl_int)i * 100);
    SUCCEEDS(clFinish(first.queue));
    SUCCEEDS(clEnqueueMigrateMemObjects(second.queue, 1, &buffers[COUNT_OF(buffers) - 1], 0, 0,
                                        NULL, &fetch));
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        launch(second, "add", PAGES, buffers[i], NULL);
    SUCCEEDS(clFinish(second.queue));
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        expect_pages(first, buffers[i], (cl_int)i * 100, 1);

    /* The modelled clock shows who carried the bytes: the CPU would read a line at a time. */
    SUCCEEDS(clGetDeviceInfo(devices[1], CL_DEVICE_PRESET_HEDDLE, sizeof(card), &card, NULL));
    SUCCEEDS(clGetEventProfilingInfo(fetch, CL_PROFILING_COMMAND_START, 8, &start, NULL));
    SUCCEEDS(clGetEventProfilingInfo(fetch, CL_PROFILING_COMMAND_END, 8, &end, NULL));
    if (card.preset.is_modelled) {
        ck_assert_uint_gt(end - start, SIZE / 1000);
        ck_assert_uint_lt(end - start, SIZE / 64 * card.preset.bar_read_ns / 4);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("eviction");

    add_test(suite, buffers_add_up_to_four_times_the_vram, 2);
    add_test(suite, every_kind_of_object_survives_eviction, 1);
    add_test(suite, an_endless_kernel_holds_up_no_other_context, 1);
    if (getenv("HEDDLE_HOSTED"))
        add_test(suite, running_out_of_host_memory_is_an_error_that_passes, 1);
    add_test(suite, fine_grained_memory_follows_whoever_touches_it, 2);
    add_test(suite, fine_grained_memory_is_still_the_process_s_own, 1);
    add_test(suite, buffers_go_from_card_to_card_while_vram_is_short, 1);
    return suite;
}
