/* SPDX-License-Identifier: MIT */
/* The OpenCL headers, with every entry point that has ever been in them. */
#ifndef HEDDLE_RUNTIME_OPENCL_H
#define HEDDLE_RUNTIME_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl_icd.h>

extern const cl_icd_dispatch dispatch_table;

/* Ends an entry point that returns an object. */
static inline void *succeed(void *result, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = CL_SUCCESS;
    return result;
}

static inline void *refuse(cl_int error, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = error;
    return NULL;
}

#endif
