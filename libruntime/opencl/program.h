/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_OPENCL_PROGRAM_H
#define HEDDLE_OPENCL_PROGRAM_H

#include "libruntime/core/memory/module.h"
#include "libruntime/opencl/context.h"

/* What a program has for one device. Devices that were built together share a module. */
struct build {
    cl_build_status status;
    /* Each of these may be NULL. */
    char *options;
    char *log;
    struct module *module;
};

struct _cl_program {
    struct object object;
    cl_context context;
    bool is_from_binary;
    /* NULL unless it is from source. */
    char *source;
    /* NULL unless it is from SPIR-V: the module as it came, and with its constants set. */
    void *spirv;
    uint32_t *specialised;
    size_t spirv_size;
    cl_uint device_count;
    cl_device_id *devices;

    /* programs_lock() guards the rest. */

    /* No build may begin while there are kernels. */
    unsigned kernel_count;
    /* One for each device. */
    struct build builds[];
};

/* One lock for all programs. It is never held while the compiler runs. */
void programs_lock(void);
void programs_unlock(void);

/* Checks a list that may be absent against the devices that it may name. */
cl_int check_device_list(const cl_device_id *list, cl_uint count, const cl_device_id *allowed,
                         cl_uint allowed_count);

/* With no list, the program is for all of the context's devices. NULL if memory has run out. */
cl_program program_create(cl_context context, const cl_device_id *devices, cl_uint device_count);

void build_finish(struct build *build);

/* Whether kernels can be made from it. A loaded binary must still go through clBuildProgram. */
static inline bool build_is_runnable(const struct build *build)
{
    return build->status == CL_BUILD_SUCCESS && module_is_executable(build->module);
}

/* The binary of the first runnable build, or NULL. Hold the lock. */
const struct binary *program_executable(cl_program program);

#endif
