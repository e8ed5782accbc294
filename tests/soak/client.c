// SPDX-License-Identifier: MIT
/* One client of the soak test: an OpenCL program whose every result depends on all before it. It
 * works on a small part of each of some large buffers, so that these keep moving, and takes its
 * input from each kind of memory in turn. */
#include "tests/soak/client.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GROUP_SIZE 64
#define MAX_GROUPS 1024
#define STATES     2
/* Sixteen clients have four times the VRAM. */
#define STATE_SIZE (2 << 20)
/* Less than this would be pinned. */
#define MANAGED_SIZE (4 << 20)

static const char *source = "kernel void stir(global uint *state, global const uint *input) {\n"
                            "    local uint shared[64];\n"
                            "    size_t i = get_global_id(0);\n"
                            "    shared[get_local_id(0)] = input[i];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    state[i] = state[i] * 31 + shared[get_local_id(0) ^ 63];\n"
                            "}\n";

struct client {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_context context;
    cl_mem states[STATES];
    /* It migrates on demand. */
    cl_uint *managed;
    size_t count;
    cl_uint *expected[STATES], *input, *result;
};

static void check(cl_int error)
{
    if (error != CL_SUCCESS)
        _exit(CLIENT_REFUSED);
}

static void start(struct client *client)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int error;

    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    client->context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error);
    client->queue = clCreateCommandQueueWithProperties(client->context, device, NULL, &error);
    check(error);
    cl_program program = clCreateProgramWithSource(client->context, 1, &source, NULL, &error);
    check(error);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    client->kernel = clCreateKernel(program, "stir", &error);
    check(error);
    for (int i = 0; i < STATES; i++) {
        client->states[i] = clCreateBuffer(client->context, 0, STATE_SIZE, NULL, &error);
        check(error);
        check(clEnqueueWriteBuffer(client->queue, client->states[i], CL_TRUE, 0,
                                   client->count * sizeof(cl_uint), client->expected[i], 0, NULL,
                                   NULL));
    }
    client->managed = clSVMAlloc(client->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, MANAGED_SIZE, 0);
    check(client->managed ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
}

/* Gives the kernel its input: in VRAM, pinned, managed, or just where the process has it. */
static cl_mem pass_input(struct client *client, unsigned kind, cl_event *event)
{
    size_t size = client->count * sizeof(cl_uint);
    cl_int error;

    if (kind >= 2) {
        const void *pointer =
            kind == 2 ? memcpy(client->managed, client->input, size) : client->input;

        check(clSetKernelArgSVMPointer(client->kernel, 1, pointer));
        check(clEnqueueMarkerWithWaitList(client->queue, 0, NULL, event));
        return NULL;
    }
    cl_mem input = clCreateBuffer(client->context, kind ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_ONLY,
                                  size, NULL, &error);
    check(error);
    check(clSetKernelArg(client->kernel, 1, sizeof(cl_mem), &input));
    check(clEnqueueWriteBuffer(client->queue, input, CL_FALSE, 0, size, client->input, 0, NULL,
                               event));
    return input;
}

static void do_round(struct client *client, unsigned salt)
{
    cl_uint *expected = client->expected[salt / 4 % STATES];
    cl_mem state = client->states[salt / 4 % STATES];
    size_t size = client->count * sizeof(cl_uint), group_size = GROUP_SIZE;
    cl_event events[3];

    for (size_t i = 0; i < client->count; i++) {
        client->input[i] = i * 2654435761U + salt;
        expected[i ^ 63] = expected[i ^ 63] * 31 + client->input[i];
    }
    /* The driver's own rules avoid moves, and kills and faults are to meet some. */
    if (salt / 8 % 2)
        check(clEnqueueMigrateMemObjects(client->queue, 1, &state, CL_MIGRATE_MEM_OBJECT_HOST, 0,
                                         NULL, NULL));
    cl_mem input = pass_input(client, salt % 4, &events[0]);
    check(clSetKernelArg(client->kernel, 0, sizeof(cl_mem), &state));
    check(clEnqueueNDRangeKernel(client->queue, client->kernel, 1, NULL, &client->count,
                                 &group_size, 0, NULL, &events[1]));
    check(clEnqueueReadBuffer(client->queue, state, CL_FALSE, 0, size, client->result, 0, NULL,
                              &events[2]));
    check(clWaitForEvents(3, events));

    if (memcmp(client->result, expected, size) != 0)
        _exit(CLIENT_DECEIVED);
    for (int i = 0; i < 3; i++)
        clReleaseEvent(events[i]);
    if (input)
        clReleaseMemObject(input);
}

void client_run(unsigned seed, unsigned rounds, atomic_ulong *rounds_done)
{
    static cl_uint arrays[STATES + 2][GROUP_SIZE * MAX_GROUPS];
    struct client client = {
        .count = GROUP_SIZE * (1 + rand_r(&seed) % MAX_GROUPS),
        .expected = {arrays[0], arrays[1]},
        .input = arrays[2],
        .result = arrays[3],
    };

    start(&client);
    while (rounds--) {
        do_round(&client, rand_r(&seed));
        ++*rounds_done;
    }
    _exit(CLIENT_DONE);
}
