// SPDX-License-Identifier: MIT
/*
 * Repeats what was measured on a real H200, at full size, and prints each error as a comment. A
 * row of h200.csv has two runs' median microseconds from the call until the card was idle.
 */
#include "tests/timing/timed.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_COPY (256 * MIB)
#define GROUP        256UL

static const char source[] =
    "kernel void empty(int unused) {}\n"
    "kernel void gather(global float *out, global const float *in, int stride) {\n"
    "    out[get_global_id(0)] = in[get_global_id(0) * stride];\n"
    "}\n"
    "kernel void read_local(global float *out, int stride) {\n"
    "    volatile local float words[1024];\n"
    "    for (int i = get_local_id(0); i < 1024; i += get_local_size(0))\n"
    "        words[i] = i;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    float sum = 0;\n"
    "    for (int i = 0; i < 4096; i++)\n"
    "        sum += words[get_local_id(0) % 32 * stride];\n"
    "    out[get_global_id(0)] = sum;\n"
    "}\n"
    "kernel void diverge(global float *out, int ways) {\n"
    "    float x = ways;\n"
    "    for (volatile int way = 0; way < ways; way++)\n"
    "        if (get_local_id(0) % ways == way)\n"
    "            for (int i = 0; i < 8192; i++)\n"
    "                x = x * 0.5f + 1;\n"
    "    out[get_global_id(0)] = x;\n"
    "}\n";

static cl_command_queue queue;
static cl_program program;
static cl_mem vram;
static char *pinned, *pageable;

static double to_device_pinned(size_t size)
{
    return call_time(start_copy(queue, false, vram, pinned, size));
}

static double to_host_pinned(size_t size)
{
    return call_time(start_copy(queue, true, vram, pinned, size));
}

static double to_device_pageable(size_t size)
{
    return call_time(start_copy(queue, false, vram, pageable, size));
}

static double to_host_pageable(size_t size)
{
    return call_time(start_copy(queue, true, vram, pageable, size));
}

static double from_first_to_last(cl_event first, cl_event last)
{
    return fmax(times_of(first).ended, times_of(last).ended) - times_of(first).queued;
}

static double both_ways(size_t size)
{
    cl_mem other = create_buffer(0, size);
    cl_event in = start_copy(queue, false, vram, pinned, size);
    cl_event out = start_copy(profiled_queue(0), true, other, pinned + LARGEST_COPY, size);

    return from_first_to_last(in, out);
}

static double in_pieces(size_t pieces)
{
    cl_event first = start_copy(queue, false, vram, pinned, 16 * MIB / pieces), last = first;

    for (size_t i = 1; i < pieces; i++)
        last = start_copy(queue, false, vram, pinned, 16 * MIB / pieces);
    return from_first_to_last(first, last);
}

static double empty_launches(size_t count)
{
    struct launch launch = {program, "empty", .items = 1, .group_size = 1};
    cl_event first = start_kernel(queue, launch), last = first;

    for (size_t i = 1; i < count; i++)
        last = start_kernel(queue, launch);
    return from_first_to_last(first, last);
}

static double gather(size_t items, size_t group_size, cl_mem_flags flags, size_t stride)
{
    cl_mem in = create_buffer(flags, items * stride * sizeof(float));
    double time = call_time(start_kernel(
        queue, (struct launch){program, "gather", items, group_size, {vram, in}, stride}));

    clReleaseMemObject(in);
    return time;
}

static double zero_copy(size_t size)
{
    return gather(size / sizeof(float), GROUP, CL_MEM_ALLOC_HOST_PTR, 1);
}

static double global_stride(size_t stride)
{
    return gather(1 << 25, GROUP, 0, stride);
}

static double local_size(size_t size)
{
    return gather(1 << 22, size, 0, 1);
}

static double fill_the_card(const char *name, size_t number)
{
    return call_time(
        start_kernel(queue, (struct launch){program, name, 2112 * GROUP, GROUP, {vram}, number}));
}

static double local_stride(size_t stride)
{
    return fill_the_card("read_local", stride);
}

static double divergence(size_t ways)
{
    return fill_the_card("diverge", ways);
}

static const struct series {
    const char *name;
    double (*model)(size_t parameter);
    double tolerance;
    /* From 4 MiB on, if that differs. */
    double large_tolerance;
    /* It must also hold for each point's ratio to the first. */
    bool is_relative;
} all_series[] = {
    {"h2d_pinned", to_device_pinned, 0.25, 0.10, false},
    {"d2h_pinned", to_host_pinned, 0.25, 0.10, false},
    {"both_pinned", both_ways, 0.25, 0.10, false},
    {"h2d_pageable", to_device_pageable, 0.50, 0, false},
    {"d2h_pageable", to_host_pageable, 0.50, 0, false},
    {"h2d_pinned_16MiB_in_pieces", in_pieces, 0.10, 0, false},
    {"launch", empty_launches, 0.25, 0, false},
    {"zero_copy_read", zero_copy, 0.10, 0, false},
    {"global_stride", global_stride, 0.25, 0, true},
    {"local_stride", local_stride, 0.25, 0, true},
    {"divergence_ways", divergence, 0.25, 0, true},
    {"local_size", local_size, 0.25, 0, true},
};

struct row {
    size_t parameter;
    double measured;
};

static bool next_row(FILE *file, const char *name, struct row *row)
{
    for (char line[128]; fgets(line, sizeof(line), file);) {
        char *rest = line;

        if (strcmp(strsep(&rest, ","), name) != 0)
            continue;
        row->parameter = strtoul(rest, &rest, 10);
        double first_run = strtod(rest + 1, &rest);
        row->measured = (first_run + strtod(rest + 1, NULL)) / 2;
        return true;
    }
    return false;
}

START_TEST(the_model_follows_the_measurements)
{
    const struct series *series = &all_series[_i];
    FILE *file = fopen(MEASUREMENTS, "re");
    double first_ratio = 0;

    queue = profiled_queue(0);
    program = build_program(source);
    vram = create_buffer(0, LARGEST_COPY);
    pinned = pinned_memory(2 * LARGEST_COPY);
    pageable = calloc(1, LARGEST_COPY);
    ck_assert_ptr_nonnull(file);

    for (struct row row; next_row(file, series->name, &row);) {
        double modelled = series->model(row.parameter), ratio = modelled / row.measured;
        bool is_large = series->large_tolerance && row.parameter >= 4 * MIB;

        first_ratio = first_ratio ?: ratio;
        printf("# %s %zu: %.1f us against %.1f, %+.0f%%\n", series->name, row.parameter, modelled,
               row.measured, 100 * (ratio - 1));
        fflush(stdout);
        assert_near(ratio, 1, is_large ? series->large_tolerance : series->tolerance);
        if (series->is_relative)
            assert_near(ratio / first_ratio, 1, series->tolerance);
    }
    ck_assert_msg(first_ratio > 0, "no row of %s", series->name);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("h200");

    add_test(suite, the_model_follows_the_measurements, COUNT_OF(all_series));
    return suite;
}
