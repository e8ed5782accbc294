// SPDX-License-Identifier: MIT
/* Shared virtual memory. The context of these tests has every card. */
#include "tests/support/device.h"

#include <stdatomic.h>
#include <string.h>

#define FINE   CL_MEM_SVM_FINE_GRAIN_BUFFER
#define ATOMIC (FINE | CL_MEM_SVM_ATOMICS)

enum {
    COUNT = 100000,
    SIZE = COUNT * sizeof(cl_int)
};

static const cl_svm_mem_flags grains[] = {0, FINE};

static cl_context context;
static cl_command_queue queues[2];
static cl_program program;
static atomic_int reports;

static void count_report(const char *message, const void *details, size_t size, void *unused)
{
    (void)message, (void)details, (void)size, (void)unused;
    reports++;
}

/* With one card, both queues are its own. */
static void open_context(void)
{
    const char *source =
        "kernel void add(global int *p) { p[get_global_id(0)]++; }"
        "kernel void follow(global int *global *p) { (*p)[get_global_id(0)]++; }"
        "kernel void where(global size_t *p) { *p = (size_t)p; }"
        "kernel void count(global atomic_int *p) {"
        "    atomic_store_explicit(p + 1, 1, memory_order_release, memory_scope_all_svm_devices);"
        "    for (int i = 0; i < 1000; i++)"
        "        atomic_fetch_add_explicit(p, 1, memory_order_relaxed,"
        "                                  memory_scope_all_svm_devices);"
        "}";
    cl_device_id devices[2];
    size_t size;

    if (context)
        return;
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, count_report, NULL, NULL);
    SUCCEEDS(
        clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(devices), (void *)devices, &size));
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        queues[i] =
            clCreateCommandQueue(context, devices[size == sizeof(devices) ? i : 0], 0, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    SUCCEEDS(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
}

/* All its bytes are zero. */
static void *allocate(cl_svm_mem_flags flags, size_t size)
{
    open_context();
    void *memory = clSVMAlloc(context, flags, size, 0);

    ck_assert_ptr_nonnull(memory);
    SUCCEEDS(clEnqueueSVMMemFill(queues[0], memory, "", 1, size, 0, NULL, NULL));
    SUCCEEDS(clFinish(queues[0]));
    return memory;
}

static cl_kernel kernel_for(const char *name, void *pointer)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);

    SUCCEEDS(clSetKernelArgSVMPointer(kernel, 0, pointer));
    return kernel;
}

static cl_int run(cl_command_queue queue, cl_kernel kernel, size_t items)
{
    cl_int error = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);

    SUCCEEDS(clReleaseKernel(kernel));
    return error ? error : clFinish(queue);
}

static cl_int element(const cl_int *pointer)
{
    cl_int value;

    SUCCEEDS(clEnqueueSVMMemcpy(queues[0], CL_TRUE, &value, pointer, sizeof(value), 0, NULL, NULL));
    return value;
}

START_TEST(both_sides_see_the_same_address)
{
    size_t *words = allocate(grains[_i], SIZE), *middle = words + 1001;

    SUCCEEDS(run(queues[1], kernel_for("where", middle), 1));
    SUCCEEDS(
        clEnqueueSVMMap(queues[0], CL_TRUE, CL_MAP_READ, middle, sizeof(*middle), 0, NULL, NULL));
    ck_assert_uint_eq(*middle, (size_t)middle);
    SUCCEEDS(clEnqueueSVMUnmap(queues[0], middle, 0, NULL, NULL));
    clSVMFree(context, words);
}
END_TEST

START_TEST(memory_behind_a_pointer_follows_its_kernels_from_card_to_card)
{
    cl_int *numbers = allocate(grains[_i], SIZE), **root = (cl_int **)allocate(FINE, sizeof(*root));

    *root = numbers;
    for (unsigned turn = 0; turn < 4; turn++) {
        cl_kernel kernel = kernel_for("follow", (void *)root);

        SUCCEEDS(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *),
                                     (void *)root));
        SUCCEEDS(run(queues[turn % 2], clCloneKernel(kernel, NULL), COUNT));
    }
    ck_assert_int_eq(element(numbers), 4);
    ck_assert_int_eq(element(numbers + COUNT - 1), 4);
}
END_TEST

START_TEST(copies_go_every_way)
{
    static cl_int first[COUNT], second[COUNT], last[COUNT];
    cl_int *one = allocate(grains[_i % 2], SIZE), *other = allocate(grains[_i / 2], SIZE);
    cl_int *path[] = {first, one, other, second, last};

    for (int i = 0; i < COUNT; i++)
        first[i] = i + _i;
    for (size_t i = 1; i < COUNT_OF(path); i++)
        SUCCEEDS(
            clEnqueueSVMMemcpy(queues[0], CL_FALSE, path[i], path[i - 1], SIZE, 0, NULL, NULL));
    SUCCEEDS(clEnqueueSVMFree(queues[0], 2, (void *[]){one, other}, NULL, NULL, 0, NULL, NULL));
    SUCCEEDS(clFinish(queues[0]));
    ck_assert_mem_eq(first, last, SIZE);
}
END_TEST

START_TEST(a_buffer_made_on_it_is_the_same_memory)
{
    cl_int *numbers = allocate(grains[_i], SIZE), seven = 7;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4096, numbers + 64, NULL);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){128, 4}, NULL);
    size_t offset;
    cl_int error;

    SUCCEEDS(clEnqueueWriteBuffer(queues[0], part, CL_TRUE, 0, 4, &seven, 0, NULL, NULL));
    ck_assert_int_eq(element(numbers + 96), 7);
    SUCCEEDS(clGetMemObjectInfo(part, CL_MEM_OFFSET, sizeof(offset), &offset, NULL));
    ck_assert_uint_eq(offset, 128);
    clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, numbers + 1, &error);
    ck_assert_int_eq(error, CL_INVALID_BUFFER_SIZE);
}
END_TEST

START_TEST(the_host_and_a_running_kernel_count_together)
{
    atomic_int *counter = allocate(ATOMIC, 2 * sizeof(*counter)), *has_begun = counter + 1;
    cl_int added = 0, status;
    cl_event event;

    SUCCEEDS(clEnqueueNDRangeKernel(queues[0], kernel_for("count", counter), 1, NULL,
                                    &(size_t){4096}, NULL, 0, NULL, &event));
    SUCCEEDS(clFlush(queues[0]));
    while (!*has_begun)
        continue;
    do {
        for (int i = 0; i < 10000; i++, added++)
            ++*counter;
        SUCCEEDS(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status,
                                NULL));
    } while (status > CL_COMPLETE);
    ck_assert_int_eq(*counter, 4096 * 1000 + added);
}
END_TEST

START_TEST(an_overrun_faults)
{
    cl_int *above = allocate(grains[_i], 4096), *numbers = allocate(grains[_i], 4096);

    ck_assert_int_eq(run(queues[0], kernel_for("add", numbers), 1025), CL_OUT_OF_RESOURCES);
    ck_assert_int_eq(element(above), 0);
}
END_TEST

START_TEST(bad_pointers_and_sizes_are_refused)
{
    char *bytes = allocate(0, 64), ordinary[65];
    cl_kernel kernel = kernel_for("add", bytes);
    cl_command_queue queue = queues[0];

    ck_assert_ptr_null(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0));
    ck_assert_ptr_null(clSVMAlloc(context, 0, SIZE_MAX, 0));
    ck_assert_ptr_null(clSVMAlloc(context, 0, 4, 3));
    ck_assert_int_eq(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, ordinary, 65, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    ck_assert_int_eq(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, bytes + 3, 4, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
    ck_assert_int_eq(clEnqueueSVMMemFill(queue, bytes + 1, "", 1, 64, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    ck_assert_int_eq(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, ordinary, 1, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    ck_assert_int_eq(clEnqueueSVMUnmap(queue, bytes, 0, NULL, NULL), CL_INVALID_VALUE);
    ck_assert_int_eq(
        clEnqueueSVMMigrateMem(queue, 2, (const void *[]){bytes, ordinary}, NULL, 0, 0, NULL, NULL),
        CL_INVALID_VALUE);

    reports = 0;
    clSVMFree(context, bytes + 1);
    clSVMFree(context, bytes);
    clSVMFree(context, bytes);
    ck_assert_int_eq(reports, 2);
    ck_assert_int_eq(run(queue, kernel, 1), CL_INVALID_KERNEL_ARGS);
}
END_TEST

/* Together they would take twice a card's 64 MiB. */
START_TEST(freed_memory_is_reused)
{
    for (unsigned i = 0; i < 32; i++) {
        void *memory = allocate(0, 4 << 20);

        clSVMFree(context, memory);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("svm");

    add_test(suite, both_sides_see_the_same_address, 2);
    add_test(suite, memory_behind_a_pointer_follows_its_kernels_from_card_to_card, 2);
    add_test(suite, copies_go_every_way, 4);
    add_test(suite, a_buffer_made_on_it_is_the_same_memory, 2);
    add_test(suite, the_host_and_a_running_kernel_count_together, 1);
    add_test(suite, an_overrun_faults, 2);
    add_test(suite, bad_pointers_and_sizes_are_refused, 1);
    add_test(suite, freed_memory_is_reused, 1);
    return suite;
}
