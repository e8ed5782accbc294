// SPDX-License-Identifier: MIT
#include "tests/timing/timed.h"

cl_command_queue profiled_queue(cl_command_queue_properties more)
{
    cl_command_queue queue = clCreateCommandQueue(device_context(), first_device(),
                                                  CL_QUEUE_PROFILING_ENABLE | more, NULL);

    ck_assert_ptr_nonnull(queue);
    return queue;
}

cl_mem create_buffer(cl_mem_flags flags, size_t size)
{
    cl_mem buffer = clCreateBuffer(device_context(), flags, size, NULL, NULL);

    ck_assert_ptr_nonnull(buffer);
    return buffer;
}

void *pinned_memory(size_t size)
{
    void *memory = clEnqueueMapBuffer(device_queue(), create_buffer(CL_MEM_ALLOC_HOST_PTR, size),
                                      CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);

    ck_assert_ptr_nonnull(memory);
    return memory;
}

cl_event start_copy(cl_command_queue queue, bool to_host, cl_mem buffer, void *host, size_t size)
{
    cl_event event;

    if (to_host)
        SUCCEEDS(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, size, host, 0, NULL, &event));
    else
        SUCCEEDS(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, host, 0, NULL, &event));
    return event;
}

cl_event start_kernel(cl_command_queue queue, struct launch launch)
{
    cl_kernel kernel = clCreateKernel(launch.program, launch.name, NULL);
    cl_uint count = 0;
    cl_event event;

    for (; count < COUNT_OF(launch.buffers) && launch.buffers[count]; count++)
        SUCCEEDS(clSetKernelArg(kernel, count, sizeof(cl_mem), &launch.buffers[count]));
    SUCCEEDS(clSetKernelArg(kernel, count, sizeof(cl_int), &launch.number));
    SUCCEEDS(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &launch.items, &launch.group_size, 0,
                                    NULL, &event));
    SUCCEEDS(clReleaseKernel(kernel));
    return event;
}

static double microseconds(cl_event event, cl_profiling_info name)
{
    cl_ulong ns;

    SUCCEEDS(clGetEventProfilingInfo(event, name, sizeof(ns), &ns, NULL));
    return ns / 1000.0;
}

struct times times_of(cl_event event)
{
    SUCCEEDS(clWaitForEvents(1, &event));
    return (struct times){
        microseconds(event, CL_PROFILING_COMMAND_QUEUED),
        microseconds(event, CL_PROFILING_COMMAND_SUBMIT),
        microseconds(event, CL_PROFILING_COMMAND_START),
        microseconds(event, CL_PROFILING_COMMAND_END),
    };
}

double call_time(cl_event event)
{
    return times_of(event).ended - times_of(event).queued;
}

double run_time(cl_event event)
{
    return times_of(event).ended - times_of(event).started;
}
