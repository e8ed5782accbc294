// SPDX-License-Identifier: MIT
/* Making and releasing kernels. */
#include "libruntime/opencl/kernel.h"

#include "libruntime/opencl/device.h"

#include <stdlib.h>
#include <string.h>

const struct variant *kernel_variant(cl_kernel kernel, cl_device_id device)
{
    cl_program program = kernel->program;

    for (; device; device = device->parent) {
        int index = device_index(device, program->devices, program->device_count);
        if (index >= 0 && kernel->variants[index].code)
            return &kernel->variants[index];
    }
    return NULL;
}

const struct variant *kernel_queried_variant(cl_kernel kernel, cl_device_id *device)
{
    cl_device_id given = *device;

    for (cl_uint i = 0; !given && i < kernel->program->device_count; i++) {
        if (!kernel->variants[i].code)
            continue;
        if (*device)
            return NULL;
        *device = kernel->program->devices[i];
    }
    return object_is(*device, OBJECT_DEVICE) ? kernel_variant(kernel, *device) : NULL;
}

/* Keeps the program's runnable builds as they are. Returns the first one's binary, or NULL. */
static const struct binary *attach_to(cl_program program)
{
    programs_lock();
    program->kernel_count++;
    const struct binary *executable = program_executable(program);
    programs_unlock();
    return executable;
}

static void detach_from(cl_program program)
{
    programs_lock();
    program->kernel_count--;
    programs_unlock();
}

static void destroy_kernel(struct object *object)
{
    cl_kernel kernel = (cl_kernel)object;

    free(kernel->arguments);
    free(kernel->block);
    free((void *)kernel->indirect);
    detach_from(kernel->program);
}

static bool have_same_parameters(const struct binary_kernel *a, const struct binary_kernel *b)
{
    if (a->argument_count != b->argument_count || a->argument_block_size != b->argument_block_size)
        return false;
    for (uint32_t i = 0; i < a->argument_count; i++) {
        const struct binary_argument *left = &a->arguments[i], *right = &b->arguments[i];
        if (left->kind != right->kind || left->offset != right->offset ||
            left->size != right->size || strcmp(left->type_name, right->type_name) != 0)
            return false;
    }
    return true;
}

static cl_int define_kernel(cl_kernel kernel, const char *name)
{
    cl_program program = kernel->program;
    const struct binary_kernel *signature = NULL;
    bool differs = false;

    programs_lock();
    for (cl_uint i = 0; i < program->device_count; i++) {
        struct module *module = program->builds[i].module;
        if (!build_is_runnable(&program->builds[i]))
            continue;
        const struct binary_kernel *code = module_find_kernel(module, name);
        kernel->variants[i] = (struct variant){module, code};
        signature = signature ?: code;
        differs |= !code || !have_same_parameters(code, signature);
    }
    programs_unlock();
    if (!signature)
        return CL_INVALID_KERNEL_NAME;
    if (differs)
        return CL_INVALID_KERNEL_DEFINITION;
    kernel->signature = signature;
    for (uint32_t i = 0; i < signature->argument_count; i++)
        kernel->kind_counts[signature->arguments[i].kind]++;
    kernel->arguments = calloc(signature->argument_count + 1UL, sizeof(*kernel->arguments));
    kernel->block = calloc(signature->argument_block_size + 1UL, 1);
    return kernel->arguments && kernel->block ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    OBSERVE_CALL();
    if (!object_is(program, OBJECT_PROGRAM))
        return refuse(CL_INVALID_PROGRAM, errcode_ret);
    if (!kernel_name)
        return refuse(CL_INVALID_VALUE, errcode_ret);

    size_t size = sizeof(struct _cl_kernel) + program->device_count * sizeof(struct variant);
    cl_kernel kernel = object_create(OBJECT_KERNEL, program, size, destroy_kernel);
    if (!kernel)
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    kernel->program = program;

    cl_int error =
        attach_to(program) ? define_kernel(kernel, kernel_name) : CL_INVALID_PROGRAM_EXECUTABLE;
    return object_deliver(kernel, error, errcode_ret);
}

/* Leaves out kernels whose definitions differ between devices. With no list, only counts. */
static cl_int create_kernels(cl_program program, const struct binary *executable, cl_kernel *list,
                             cl_uint capacity, cl_uint *count)
{
    for (uint32_t i = 0; i < executable->kernel_count; i++) {
        cl_int error;
        cl_kernel kernel = clCreateKernel(program, executable->kernels[i].name, &error);
        if (error == CL_INVALID_KERNEL_DEFINITION)
            continue;
        if (error)
            return error;
        if (list && *count < capacity)
            list[*count] = kernel;
        else
            object_drop(kernel);
        ++*count;
    }
    return list && *count > capacity ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    OBSERVE_CALL();
    cl_uint count = 0;

    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    const struct binary *executable = attach_to(program);
    cl_int error = executable ? create_kernels(program, executable, kernels, num_kernels, &count)
                              : CL_INVALID_PROGRAM_EXECUTABLE;
    detach_from(program);

    for (cl_uint i = 0; error && kernels && i < smaller(count, num_kernels); i++) {
        object_drop(kernels[i]);
        kernels[i] = NULL;
    }
    if (!error && num_kernels_ret)
        *num_kernels_ret = count;
    return error;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    OBSERVE_CALL();
    if (!object_is(source_kernel, OBJECT_KERNEL))
        return refuse(CL_INVALID_KERNEL, errcode_ret);

    const struct binary_kernel *signature = source_kernel->signature;
    cl_kernel kernel = clCreateKernel(source_kernel->program, signature->name, errcode_ret);
    if (!kernel)
        return NULL;
    memcpy(kernel->arguments, source_kernel->arguments,
           signature->argument_count * sizeof(*kernel->arguments));
    memcpy(kernel->block, source_kernel->block, signature->argument_block_size);
    kernel->system_use = source_kernel->system_use;
    cl_int error =
        kernel_set_indirect(kernel, source_kernel->indirect, source_kernel->indirect_count);
    return object_deliver(kernel, error, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    OBSERVE_CALL();
    return object_retain(kernel, OBJECT_KERNEL) ? CL_SUCCESS : CL_INVALID_KERNEL;
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    OBSERVE_CALL();
    return object_release(kernel, OBJECT_KERNEL) ? CL_SUCCESS : CL_INVALID_KERNEL;
}
