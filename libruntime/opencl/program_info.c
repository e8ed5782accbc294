// SPDX-License-Identifier: MIT
#include "libruntime/opencl/device.h"
#include "libruntime/opencl/program.h"

#include <string.h>

static cl_int answer_binary_sizes(struct query query, cl_program program)
{
    size_t *sizes = query.value;

    cl_int error = answer_in_place(query, program->device_count * sizeof(*sizes));
    for (cl_uint i = 0; !error && sizes && i < program->device_count; i++) {
        const struct module *module = program->builds[i].module;
        sizes[i] = module ? module->file.size : 0;
    }
    return error;
}

/* The value is the application's list of where to put each binary. */
static cl_int answer_binaries(struct query query, cl_program program)
{
    unsigned char **places = query.value;

    cl_int error = answer_in_place(query, program->device_count * sizeof(*places));
    for (cl_uint i = 0; !error && places && i < program->device_count; i++) {
        const struct module *module = program->builds[i].module;
        if (module && places[i])
            memcpy(places[i], module->file.data, module->file.size);
    }
    return error;
}

static const char *kernel_name_at(const void *kernels, size_t index)
{
    return ((const struct binary_kernel *)kernels)[index].name;
}

static cl_int answer_program(struct query query, cl_program program, cl_program_info name)
{
    const struct binary *executable = program_executable(program);

    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return answer_uint(query, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return answer_pointer(query, program->context);
    case CL_PROGRAM_NUM_DEVICES:
        return answer_uint(query, program->device_count);
    case CL_PROGRAM_DEVICES:
        return answer_bytes(query, program->devices, program->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return answer_string(query, program->source);
    case CL_PROGRAM_IL:
        return answer_bytes(query, program->spirv, program->spirv_size);
    case CL_PROGRAM_BINARY_SIZES:
        return answer_binary_sizes(query, program);
    case CL_PROGRAM_BINARIES:
        return answer_binaries(query, program);
    case CL_PROGRAM_NUM_KERNELS:
        return executable ? answer_size(query, executable->kernel_count)
                          : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return executable ? answer_names(query, ';', executable->kernels, executable->kernel_count,
                                         kernel_name_at)
                          : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return executable ? answer_uint(query, false) : CL_INVALID_PROGRAM_EXECUTABLE;
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t value_size, void *value,
                        size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};

    if (!object_exists(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    programs_lock();
    cl_int error = answer_program(query, program, name);
    programs_unlock();
    return error;
}

static cl_int answer_build(struct query query, const struct build *build,
                           cl_program_build_info name)
{
    static const cl_program_binary_type types[] = {
        [BINARY_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        [BINARY_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        [BINARY_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    };

    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return answer_uint(query, build->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_string(query, build->options);
    case CL_PROGRAM_BUILD_LOG:
        return answer_string(query, build->log);
    case CL_PROGRAM_BINARY_TYPE:
        return answer_uint(query, build->module ? types[build->module->binary->kind]
                                                : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return answer_size(query, build->module ? build->module->binary->variables_size : 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t value_size, void *value, size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};

    if (!object_exists(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    int index = device_index(device, program->devices, program->device_count);
    if (index < 0)
        return CL_INVALID_DEVICE;
    programs_lock();
    cl_int error = answer_build(query, &program->builds[index], name);
    programs_unlock();
    return error;
}
