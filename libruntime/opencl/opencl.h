/* SPDX-License-Identifier: MIT */
/* The OpenCL headers, with every entry point that has ever been in them. */
#ifndef HEDDLE_OPENCL_OPENCL_H
#define HEDDLE_OPENCL_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl_icd.h>
#include <errno.h>

extern const cl_icd_dispatch dispatch_table;

/* For one of the core's errors. */
static inline cl_int error_code_of(int error)
{
    return !error                ? CL_SUCCESS
           : error == -ENOMEM    ? CL_OUT_OF_HOST_MEMORY
           : error == -ENOSPC    ? CL_MEM_OBJECT_ALLOCATION_FAILURE
           : error == -ECANCELED ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                 : CL_OUT_OF_RESOURCES;
}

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
