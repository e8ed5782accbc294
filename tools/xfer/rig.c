// SPDX-License-Identifier: MIT
#include "tools/xfer/rig.h"

#include "tools/heddle/common/report.h"
#include "uapi/heddle_link.h"
#include "uapi/heddle_opencl.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void check_status(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        die(EXIT_FAILURE, "%s failed with OpenCL error %d", what, status);
}

static cl_mem create_buffer(const struct rig *rig, cl_mem_flags flags)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(rig->context, flags, BUFFER_SIZE, NULL, &status);

    check_status(status, "clCreateBuffer");
    return buffer;
}

static void create_memory(struct rig *rig)
{
    cl_int status;

    for (unsigned i = 0; i < 3; i++)
        rig->vram[i] = create_buffer(rig, 0);
    for (unsigned i = 0; i < 2; i++) {
        rig->pinned[i] = create_buffer(rig, CL_MEM_ALLOC_HOST_PTR);
        rig->pinned_memory[i] =
            clEnqueueMapBuffer(rig->queues[0], rig->pinned[i], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, BUFFER_SIZE, 0, NULL, NULL, &status);
        check_status(status, "clEnqueueMapBuffer");
    }
    rig->zero_copy = create_buffer(rig, CL_MEM_ALLOC_HOST_PTR);
    rig->pageable_memory = calloc(1, BUFFER_SIZE);
    rig->coarse = clSVMAlloc(rig->context, 0, BUFFER_SIZE, 0);
    rig->fine = clSVMAlloc(rig->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BUFFER_SIZE, 0);
    if (!rig->pageable_memory || !rig->coarse || !rig->fine)
        die(EXIT_FAILURE, "out of memory");
}

void rig_open(struct rig *rig, const char *source)
{
    static const cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE,
                                                   0};
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;

    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_PRESET_HEDDLE, sizeof(rig->card), &rig->card, NULL));
    if (!rig->card.preset.is_modelled)
        die(EXIT_FAILURE, "the probe needs 'heddle run --clock model'");

    rig->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check_status(status, "clCreateContext");
    for (unsigned i = 0; i < 3; i++) {
        rig->queues[i] =
            clCreateCommandQueueWithProperties(rig->context, device, profiled, &status);
        check_status(status, "clCreateCommandQueueWithProperties");
    }
    rig->program = clCreateProgramWithSource(rig->context, 1, &source, NULL, &status);
    check_status(status, "clCreateProgramWithSource");
    CHECK(clBuildProgram(rig->program, 1, &device, NULL, NULL, NULL));
    create_memory(rig);
}

static double wall_clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

void rig_begin(struct rig *rig)
{
    rig->event_count = 0;
    rig->began_ns = wall_clock_ns();
}

cl_event *rig_event(struct rig *rig)
{
    return &rig->events[rig->event_count++];
}

static double profile(cl_event event, cl_profiling_info name)
{
    cl_ulong value;

    CHECK(clGetEventProfilingInfo(event, name, sizeof(value), &value, NULL));
    return value;
}

struct measurement rig_end(struct rig *rig, uint64_t bytes, bool has_parts)
{
    double end = 0, running = 0, staging = 0;

    CHECK(clWaitForEvents(rig->event_count, rig->events));
    struct measurement result = {.bytes = bytes, .wall_clock_ns = wall_clock_ns() - rig->began_ns};
    double start = profile(rig->events[0], CL_PROFILING_COMMAND_QUEUED);

    for (unsigned i = 0; i < rig->event_count; i++) {
        cl_event event = rig->events[i];
        double ended = profile(event, CL_PROFILING_COMMAND_END);

        end = fmax(end, ended);
        running += ended - profile(event, CL_PROFILING_COMMAND_START);
        staging += profile(event, CL_PROFILING_STAGING_HEDDLE);
        CHECK(clReleaseEvent(event));
    }

    double payload = bytes / heddle_link_raw_rate(&rig->card.preset);
    result.modelled_ns = end - start;
    result.parts_ns[PART_SUBMISSION] = result.modelled_ns - running;
    result.parts_ns[PART_STAGING] = staging;
    result.parts_ns[PART_OVERHEAD] = running - staging - payload;
    result.parts_ns[PART_PAYLOAD] = payload;
    for (unsigned part = 0; part < PART_COUNT && !has_parts; part++)
        result.parts_ns[part] = NAN;
    return result;
}

void rig_report(const struct rig *rig, enum series series, uint64_t parameter,
                struct measurement measurement)
{
    measurement.series = series;
    measurement.parameter = parameter;
    measurement.link_generation = rig->card.preset.link_generation;
    measurement.link_lanes = rig->card.preset.link_lanes;
    if (fwrite(&measurement, sizeof(measurement), 1, stdout) != 1 || fflush(stdout) != 0)
        die(EXIT_FAILURE, "cannot write a result: %m");
}
