// SPDX-License-Identifier: MIT
/* On an out-of-order queue only events order commands: four tasks, then a fifth that waits. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS /* for clEnqueueTask */
#include "example.h"

enum {
    TASKS = 4,
    TERMS = 10000
};

int main(void)
{
    struct example example = example_open(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_program program = example_build(&example, "task_graph.cl", NULL);
    CHECK(clRetainProgram(program));
    cl_kernel sum_range = example_kernel(program, "sum_range");
    cl_kernel add_four = example_kernel(program, "add_four");
    cl_mem parts[TASKS], out = example_buffer(&example, sizeof(cl_ulong), NULL);
    cl_event part_done[TASKS], total_done;
    cl_ulong total, expected = 0;

    for (cl_uint i = 0; i < TASKS; i++) {
        parts[i] = example_buffer(&example, sizeof(cl_ulong), NULL);
        CHECK(clSetKernelArg(sum_range, 0, sizeof(cl_mem), &parts[i]));
        CHECK(clSetKernelArg(sum_range, 1, sizeof(cl_ulong), &(cl_ulong){i * TERMS}));
        CHECK(clSetKernelArg(sum_range, 2, sizeof(cl_ulong), &(cl_ulong){TERMS}));
        CHECK(clEnqueueTask(example.queue, sum_range, 0, NULL, &part_done[i]));
        CHECK(clSetKernelArg(add_four, i + 1, sizeof(cl_mem), &parts[i]));
    }
    CHECK(clSetKernelArg(add_four, 0, sizeof(cl_mem), &out));
    CHECK(clEnqueueTask(example.queue, add_four, TASKS, part_done, &total_done));
    CHECK(clEnqueueReadBuffer(example.queue, out, CL_TRUE, 0, sizeof(total), &total, 1, &total_done,
                              NULL));

    for (cl_ulong i = 0; i < TASKS * TERMS; i++)
        expected += i * i % 7;

    for (size_t i = 0; i < TASKS; i++) {
        CHECK(clReleaseEvent(part_done[i]));
        CHECK(clReleaseMemObject(parts[i]));
    }
    CHECK(clReleaseEvent(total_done));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(sum_range));
    CHECK(clReleaseKernel(add_four));
    return example_close(&example, "four tasks and a fifth", total != expected);
}
