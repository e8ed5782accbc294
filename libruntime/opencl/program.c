// SPDX-License-Identifier: MIT
/* Making and releasing programs. */
#include "libruntime/opencl/program.h"

#include "libruntime/opencl/device.h"

#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void programs_lock(void)
{
    pthread_mutex_lock(&lock);
}

void programs_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child may use a program whose context nobody has claimed, and query any other. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(programs_lock, programs_unlock, programs_unlock);
}

cl_int check_device_list(const cl_device_id *list, cl_uint count, const cl_device_id *allowed,
                         cl_uint allowed_count)
{
    if (!list != !count)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (device_index(list[i], allowed, allowed_count) < 0)
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

void build_finish(struct build *build)
{
    free(build->options);
    free(build->log);
    module_drop(build->module);
}

static void destroy_program(struct object *object)
{
    cl_program program = (cl_program)object;

    for (cl_uint i = 0; i < program->device_count; i++)
        build_finish(&program->builds[i]);
    free(program->source);
    free(program->spirv);
    free(program->specialised);
}

cl_program program_create(cl_context context, const cl_device_id *devices, cl_uint device_count)
{
    if (!devices) {
        devices = context->devices;
        device_count = context->device_count;
    }
    size_t size_for_device = sizeof(struct build) + sizeof(cl_device_id);
    cl_program program =
        object_create(OBJECT_PROGRAM, context, sizeof(*program) + device_count * size_for_device,
                      destroy_program);
    if (!program)
        return NULL;

    program->context = context;
    program->devices = (cl_device_id *)&program->builds[device_count];
    for (cl_uint i = 0; i < device_count; i++) {
        if (device_index(devices[i], program->devices, program->device_count) >= 0)
            continue;
        program->devices[program->device_count] = devices[i];
        program->builds[program->device_count++].status = CL_BUILD_NONE;
    }
    return program;
}

const struct binary *program_executable(cl_program program)
{
    for (cl_uint i = 0; i < program->device_count; i++)
        if (build_is_runnable(&program->builds[i]))
            return program->builds[i].module->binary;
    return NULL;
}

static size_t piece_length(const char **strings, const size_t *lengths, cl_uint index)
{
    return lengths && lengths[index] ? lengths[index] : strlen(strings[index]);
}

/* Null characters are left out: applications often count the terminator in a length. */
static char *join_source(cl_uint count, const char **strings, const size_t *lengths)
{
    size_t size = 1;
    for (cl_uint i = 0; i < count; i++)
        size = saturating_add(size, piece_length(strings, lengths, i));
    char *source = malloc(size);
    if (!source)
        return NULL;

    char *end = source;
    for (cl_uint i = 0; i < count; i++) {
        size_t length = piece_length(strings, lengths, i);
        for (size_t at = 0; at < length; at++)
            if (strings[i][at])
                *end++ = strings[i][at];
    }
    *end = '\0';
    return source;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    OBSERVE_CALL();
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    if (!count || !strings)
        return refuse(CL_INVALID_VALUE, errcode_ret);
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return refuse(CL_INVALID_VALUE, errcode_ret);

    cl_program program = program_create(context, NULL, 0);
    if (program)
        program->source = join_source(count, strings, lengths);
    cl_int error = program && program->source ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return object_deliver(program, error, errcode_ret);
}

static cl_int check_required_devices(cl_context context, const cl_device_id *list, cl_uint count)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!list)
        return CL_INVALID_VALUE;
    return check_device_list(list, count, context->devices, context->device_count);
}

static cl_int load_binary(cl_program program, cl_device_id device, struct compiler_blob file)
{
    struct build *build =
        &program->builds[device_index(device, program->devices, program->device_count)];
    const char *reason;

    if (!file.data || !file.size)
        return CL_INVALID_VALUE;
    module_drop(build->module);
    build->module = NULL;
    int error = module_create(&program->context->core, file, &build->module, &reason);
    /* No program is returned, so there is no log for the reason. */
    if (error)
        context_report(&program->context->core, "a program binary was refused: %s", reason);
    return error == -ENOEXEC ? CL_INVALID_BINARY : error_code_of(error);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    OBSERVE_CALL();
    cl_int error = check_required_devices(context, device_list, num_devices);
    if (error)
        return refuse(error, errcode_ret);
    if (!lengths || !binaries)
        return refuse(CL_INVALID_VALUE, errcode_ret);

    cl_program program = program_create(context, device_list, num_devices);
    if (!program)
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    program->is_from_binary = true;
    for (cl_uint i = 0; i < num_devices; i++) {
        cl_int status =
            load_binary(program, device_list[i], (struct compiler_blob){binaries[i], lengths[i]});
        if (binary_status)
            binary_status[i] = status;
        if (!error)
            error = status;
    }
    return object_deliver(program, error, errcode_ret);
}

cl_int clRetainProgram(cl_program program)
{
    OBSERVE_CALL();
    return object_retain(program, OBJECT_PROGRAM) ? CL_SUCCESS : CL_INVALID_PROGRAM;
}

cl_int clReleaseProgram(cl_program program)
{
    OBSERVE_CALL();
    return object_release(program, OBJECT_PROGRAM) ? CL_SUCCESS : CL_INVALID_PROGRAM;
}

/* The device has no built-in kernels and no global destructors. */

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret)
{
    OBSERVE_CALL();
    (void)kernel_names;
    cl_int error = check_required_devices(context, device_list, num_devices);
    return refuse(error ? error : CL_INVALID_VALUE, errcode_ret);
}

cl_int clSetProgramReleaseCallback(cl_program program,
                                   void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                                   void *user_data)
{
    OBSERVE_CALL();
    (void)pfn_notify, (void)user_data;
    return object_is(program, OBJECT_PROGRAM) ? CL_INVALID_OPERATION : CL_INVALID_PROGRAM;
}
