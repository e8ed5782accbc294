// SPDX-License-Identifier: MIT
#include "libruntime/opencl/device.h"
#include "libruntime/opencl/kernel.h"

#include <string.h>

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t value_size, void *value,
                       size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};

    if (!object_exists(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    const struct binary_kernel *signature = kernel->signature;
    bool from_source = !kernel->program->is_from_binary && !kernel->program->spirv;

    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answer_string(query, signature->name);
    case CL_KERNEL_NUM_ARGS:
        return answer_uint(query, signature->argument_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return answer_uint(query, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return answer_pointer(query, kernel->program->context);
    case CL_KERNEL_PROGRAM:
        return answer_pointer(query, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        /* The specification wants them only from source, though every binary has them. */
        return answer_string(query, from_source ? signature->attributes : "");
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_type_qualifier type_qualifiers(const struct binary_argument *parameter)
{
    return (parameter->qualifiers & QUALIFIER_CONST ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (parameter->qualifiers & QUALIFIER_RESTRICT ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (parameter->qualifiers & QUALIFIER_VOLATILE ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
           (parameter->kind == ARGUMENT_PIPE ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

/* Binaries always have it, but OpenCL wants a build from source to ask for it. */
static bool offers_argument_info(cl_program program)
{
    bool asked = !program->source;

    /* A build for another device may have begun before the kernel was made. */
    programs_lock();
    for (cl_uint i = 0; i < program->device_count; i++) {
        const char *options = program->builds[i].options;
        asked |= options && strstr(options, "-cl-kernel-arg-info");
    }
    programs_unlock();
    return asked;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info name,
                          size_t value_size, void *value, size_t *size_ret)
{
    OBSERVE_CALL();
    static const cl_kernel_arg_address_qualifier spaces[] = {
        [ARGUMENT_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [ARGUMENT_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ARGUMENT_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [ARGUMENT_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [ARGUMENT_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ARGUMENT_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [ARGUMENT_PIPE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    static const cl_kernel_arg_access_qualifier accesses[] = {
        [ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
        [ACCESS_READ_ONLY] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        [ACCESS_WRITE_ONLY] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        [ACCESS_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
    };
    struct query query = {value_size, value, size_ret};

    if (!object_exists(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (arg_indx >= kernel->signature->argument_count)
        return CL_INVALID_ARG_INDEX;
    if (!offers_argument_info(kernel->program))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    const struct binary_argument *parameter = &kernel->signature->arguments[arg_indx];

    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return answer_uint(query, spaces[parameter->kind]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return answer_uint(query, accesses[parameter->access]);
    case CL_KERNEL_ARG_TYPE_NAME:
        return answer_string(query, parameter->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return answer_ulong(query, type_qualifiers(parameter));
    case CL_KERNEL_ARG_NAME:
        return answer_string(query, parameter->name);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t value_size, void *value,
                                size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};

    if (!object_exists(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    const struct variant *variant = kernel_queried_variant(kernel, &device);
    if (!variant)
        return CL_INVALID_DEVICE;
    const struct binary_kernel *code = variant->code;
    const uint32_t *required = code->required_group_size;

    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return answer_size(query, group_size_limit(code, device->card));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer_bytes(query, (size_t[]){required[0], required[1], required[2]},
                            sizeof(size_t[3]));
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return answer_ulong(query, kernel_lay_out_local(kernel, code, NULL));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer_size(query, HEDDLE_WARP_SIZE);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return answer_ulong(query, code->private_size);
    default:
        return CL_INVALID_VALUE;
    }
}
