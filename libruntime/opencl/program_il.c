// SPDX-License-Identifier: MIT
/* Programs from SPIR-V. */
#include "libruntime/opencl/program.h"

#include <stdlib.h>
#include <string.h>

static cl_int validate(cl_program program)
{
    struct compiler_result result = compiler_run(&(struct compiler_request){
        .action = COMPILER_VALIDATE, .source = {program->specialised, program->spirv_size}});

    /* No program is returned, so there is no log for the reason. */
    if (result.status != COMPILER_OK && result.log)
        context_report(&program->context->core, "%.*s", (int)strcspn(result.log, "\n"), result.log);
    free(result.log);
    free(result.binary);
    if (result.status == COMPILER_OK)
        return CL_SUCCESS;
    return result.status == COMPILER_FAILED ? CL_INVALID_VALUE : CL_OUT_OF_RESOURCES;
}

static cl_int load_module(cl_program program, const void *module, size_t size)
{
    program->spirv = malloc(size);
    program->specialised = malloc(size);
    if (!program->spirv || !program->specialised)
        return CL_OUT_OF_HOST_MEMORY;
    program->spirv_size = size;
    memcpy(program->spirv, module, size);
    memcpy(program->specialised, module, size);
    /* A module may come in either byte order. */
    bool is_swapped = !spirv_is_recognised((struct compiler_blob){program->specialised, size});
    for (size_t i = 0; is_swapped && i < size / sizeof(uint32_t); i++)
        program->specialised[i] = __builtin_bswap32(program->specialised[i]);
    return validate(program);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    OBSERVE_CALL();
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    if (!il || !length)
        return refuse(CL_INVALID_VALUE, errcode_ret);

    cl_program program = program_create(context, NULL, 0);
    cl_int error = program ? load_module(program, il, length) : CL_OUT_OF_HOST_MEMORY;
    return object_deliver(program, error, errcode_ret);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value)
{
    OBSERVE_CALL();
    if (!object_is(program, OBJECT_PROGRAM) || !program->spirv)
        return CL_INVALID_PROGRAM;
    if (!spec_value)
        return CL_INVALID_VALUE;

    programs_lock();
    enum specialisation result =
        spirv_specialise(program->specialised, program->spirv_size / sizeof(uint32_t), spec_id,
                         (struct compiler_blob){spec_value, spec_size});
    programs_unlock();
    if (result == SPECIALISED)
        return CL_SUCCESS;
    return result == NO_SUCH_CONSTANT ? CL_INVALID_SPEC_ID : CL_INVALID_VALUE;
}
