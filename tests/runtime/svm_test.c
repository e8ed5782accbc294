// SPDX-License-Identifier: MIT
/* Shared virtual memory. The context of these tests has every card. */
#include "tests/support/device.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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
static char last_report[512];

static void count_report(const char *message, const void *details, size_t size, void *unused)
{
    (void)details, (void)size, (void)unused;
    snprintf(last_report, sizeof(last_report), "%s", message);
    reports++;
}

/* With one card, both queues are its own. */
static void open_context(void)
{
    const char *source =
        "kernel void add(global int *p) { p[get_global_id(0)]++; }"
        "kernel void follow(global int *global *p) { (*p)[get_global_id(0)]++; }"
        "typedef struct { global const int *from; global int *to; } pair;"
        "kernel void move(pair p) { p.to[get_global_id(0)] = p.from[get_global_id(0)]; }"
        "kernel void spin(global atomic_int *p) { atomic_store(p + 1, 1); while (!atomic_load(p)); "
        "}"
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
    static atomic_int own[2];
    atomic_int *shared = allocate(ATOMIC, sizeof(own));
    atomic_int *counter = _i ? own : shared, *has_begun = counter + 1;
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
    ck_assert_int_eq(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, NULL, 1, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    ck_assert_int_eq(clEnqueueSVMUnmap(queue, bytes, 0, NULL, NULL), CL_INVALID_VALUE);
    ck_assert_int_eq(
        clEnqueueSVMMigrateMem(queue, 2, (const void *[]){bytes, NULL}, NULL, 0, 0, NULL, NULL),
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

/* System memory. */

static cl_int *map_pages(size_t size)
{
    cl_int *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    ck_assert_ptr_ne(pages, MAP_FAILED);
    return pages;
}

/* The pointers are in a structure, of which the runtime is not told. */
static cl_kernel mover(const cl_int *from, cl_int *to)
{
    cl_kernel kernel = clCreateKernel(program, "move", NULL);

    SUCCEEDS(clSetKernelArg(kernel, 0, 2 * sizeof(void *), (const void *[]){from, to}));
    return kernel;
}

static void expect_fault(cl_int error, const char *cause, const void *address)
{
    char text[64];

    ck_assert_int_eq(error, CL_OUT_OF_RESOURCES);
    snprintf(text, sizeof(text), "(address 0x%zx)", (size_t)address);
    ck_assert_msg(strstr(last_report, cause) && strstr(last_report, text), "%s", last_report);
}

START_TEST(kernels_reach_any_memory_of_the_process)
{
    static const cl_int table[] = {3, 1, 4};
    static cl_int global[COUNT];
    cl_int stack[COUNT] = {0}, last;
    cl_device_svm_capabilities capabilities;
    int file = memfd_create("numbers", 0);

    open_context();
    SUCCEEDS(clGetDeviceInfo(first_device(), CL_DEVICE_SVM_CAPABILITIES, sizeof(capabilities),
                             &capabilities, NULL));
    ck_assert(capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    ck_assert_int_eq(ftruncate(file, SIZE), 0);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, SIZE, NULL, NULL);
    cl_int *places[] = {
        calloc(1, SIZE), global, stack,
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0),
        clEnqueueMapBuffer(queues[0], buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL, NULL)};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        SUCCEEDS(run(queues[0], mover(table, places[i]), COUNT_OF(table)));
        SUCCEEDS(run(queues[1], kernel_for("add", places[i]), COUNT));
        places[i][COUNT - 1] += 10;
        SUCCEEDS(run(queues[0], kernel_for("add", places[i]), COUNT));
        ck_assert_int_eq(places[i][2], 6);
        ck_assert_int_eq(places[i][COUNT - 1], 12);
    }
    ck_assert_int_eq(pread(file, &last, sizeof(last), SIZE - sizeof(last)), sizeof(last));
    ck_assert_int_eq(last, 12);

    cl_kernel kernel = kernel_for("follow", (void *)places);
    SUCCEEDS(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool),
                                 &(cl_bool){CL_TRUE}));
    SUCCEEDS(run(queues[0], kernel, COUNT));
    ck_assert_int_eq(places[0][COUNT - 1], 13);
    free(places[0]);
}
END_TEST

/* Small reads and writes are staged by the CPU, which must wait for the kernels between them. */
START_TEST(commands_on_system_memory_keep_their_order)
{
    cl_int *shared = allocate(0, 4), first[2], second = 0, third = 0, seven = 7;
    cl_command_queue queue = queues[0];
    cl_kernel add = kernel_for("add", first), move = mover(first, &second);

    SUCCEEDS(clEnqueueSVMMemFill(queue, first, &seven, 4, sizeof(first), 0, NULL, NULL));
    for (int i = 0; i < 20; i++) {
        SUCCEEDS(clEnqueueTask(queue, move, 0, NULL, NULL));
        SUCCEEDS(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, &second, 4, 0, NULL, NULL));
        SUCCEEDS(clEnqueueSVMMemcpy(queue, CL_FALSE, first, shared, 4, 0, NULL, NULL));
        SUCCEEDS(clEnqueueTask(queue, add, 0, NULL, NULL));
    }
    SUCCEEDS(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){first}, NULL, 0, 0, NULL, NULL));
    SUCCEEDS(clEnqueueSVMMemcpy(queue, CL_FALSE, &third, first, 4, 0, NULL, NULL));
    SUCCEEDS(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, &third, 4, 0, NULL, NULL));
    ck_assert_int_eq(third, 27);
    ck_assert_int_eq(first[1], 7);
    SUCCEEDS(clEnqueueSVMUnmap(queue, &third, 0, NULL, NULL));
    SUCCEEDS(clFinish(queue));
}
END_TEST

/* Nothing but its code shows that the kernel uses what the transfers on each side of it do. */
START_TEST(a_pointer_inside_a_buffer_keeps_its_order_too)
{
    cl_int value = 0, *pointer = &value;

    open_context();
    cl_command_queue queue = queues[0];
    cl_mem holder =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(pointer), (void *)&pointer, NULL);
    cl_mem total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(value), &value, NULL);
    cl_kernel follow = clCreateKernel(program, "follow", NULL);

    SUCCEEDS(clSetKernelArg(follow, 0, sizeof(cl_mem), (const void *)&holder));
    for (int i = 0; i < 20; i++) {
        SUCCEEDS(clEnqueueReadBuffer(queue, total, CL_FALSE, 0, 4, &value, 0, NULL, NULL));
        SUCCEEDS(clEnqueueTask(queue, follow, 0, NULL, NULL));
        SUCCEEDS(clEnqueueWriteBuffer(queue, total, CL_FALSE, 0, 4, &value, 0, NULL, NULL));
    }
    SUCCEEDS(clFinish(queue));
    ck_assert_int_eq(value, 20);
}
END_TEST

/* The second time, a kernel of the same context runs all the while. */
START_TEST(memory_that_the_process_has_lost_faults)
{
    static atomic_int flags[2];
    cl_int *shared = allocate(0, 4), *pages = map_pages(3 * 4096UL), *middle = pages + 1024, copy;
    cl_command_queue queue = queues[0],
                     other = clCreateCommandQueue(context, first_device(), 0, NULL);

    flags[0] = !_i;
    SUCCEEDS(clEnqueueTask(other, kernel_for("spin", flags), 0, NULL, NULL));
    SUCCEEDS(run(queue, kernel_for("add", pages), 3 * 1024UL));

    ck_assert_int_eq(mprotect(middle, 4096, PROT_READ), 0);
    expect_fault(run(queue, kernel_for("add", middle), 1), "write to", middle);
    SUCCEEDS(clEnqueueSVMMemFill(queue, pages, "", 1, 4097, 0, NULL, NULL));
    expect_fault(clFinish(queue), "write to", middle);
    expect_fault(clEnqueueSVMMemcpy(queue, CL_TRUE, middle, shared, 4, 0, NULL, NULL), "write to",
                 middle);
    SUCCEEDS(run(queue, mover(middle, &copy), 1));
    ck_assert_int_eq(copy, 1);

    ck_assert_int_eq(mprotect(middle, 4096, PROT_NONE), 0);
    expect_fault(run(queue, mover(middle, &copy), 1), "read from", middle);
    expect_fault(clEnqueueSVMMemcpy(queue, CL_TRUE, &copy, (char *)middle - 2, 4, 0, NULL, NULL),
                 "read from", middle);

    /* Others are new pages at the same address, and then none. */
    ck_assert_ptr_eq(
        mmap(middle, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
        middle);
    SUCCEEDS(run(queue, kernel_for("add", middle), 1));
    ck_assert_int_eq(*middle, 1);
    ck_assert_int_eq(munmap(middle, 4096), 0);
    expect_fault(run(queue, mover(middle, &copy), 1), "read from", middle);
    expect_fault(run(queue, mover(NULL, &copy), 1), "read from", NULL);
    flags[0] = 1;
    SUCCEEDS(clFinish(other));
}
END_TEST

START_TEST(a_kernel_writes_only_its_own_process_after_a_fork)
{
    cl_int *number = map_pages(4096), status;
    int ends[2];

    open_context();
    SUCCEEDS(run(queues[0], kernel_for("add", number), 1));
    ck_assert_int_eq(pipe(ends), 0);
    if (!fork())
        _exit(read(ends[0], &status, 1) != 1 || *number != 1);
    SUCCEEDS(run(queues[0], kernel_for("add", number), 1));
    ck_assert_int_eq(*number, 2);
    ck_assert_int_eq(write(ends[1], "", 1), 1);
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("svm");

    add_test(suite, both_sides_see_the_same_address, 2);
    add_test(suite, memory_behind_a_pointer_follows_its_kernels_from_card_to_card, 2);
    add_test(suite, copies_go_every_way, 4);
    add_test(suite, a_buffer_made_on_it_is_the_same_memory, 2);
    add_test(suite, the_host_and_a_running_kernel_count_together, 2);
    add_test(suite, an_overrun_faults, 2);
    add_test(suite, bad_pointers_and_sizes_are_refused, 1);
    add_test(suite, freed_memory_is_reused, 1);
    add_test(suite, kernels_reach_any_memory_of_the_process, 1);
    add_test(suite, commands_on_system_memory_keep_their_order, 1);
    add_test(suite, a_pointer_inside_a_buffer_keeps_its_order_too, 1);
    add_test(suite, memory_that_the_process_has_lost_faults, 2);
    add_test(suite, a_kernel_writes_only_its_own_process_after_a_fork, 1);
    return suite;
}
