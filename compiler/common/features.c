// SPDX-License-Identifier: MIT
#include "compiler/compiler.h"

const struct compiler_feature compiler_features[] = {
    {"cl_khr_byte_addressable_store", COMPILER_EXTENSION},
    {"cl_khr_global_int32_base_atomics", COMPILER_EXTENSION},
    {"cl_khr_global_int32_extended_atomics", COMPILER_EXTENSION},
    {"cl_khr_local_int32_base_atomics", COMPILER_EXTENSION},
    {"cl_khr_local_int32_extended_atomics", COMPILER_EXTENSION},
    {"cl_khr_int64_base_atomics", COMPILER_EXTENSION},
    {"cl_khr_int64_extended_atomics", COMPILER_EXTENSION},
    {"cl_khr_fp64", COMPILER_EXTENSION},
    {"cl_khr_fp16", COMPILER_EXTENSION},
    {"cl_khr_3d_image_writes", COMPILER_EXTENSION},
    {"__opencl_c_int64", COMPILER_C_FEATURE},
    {"__opencl_c_fp64", COMPILER_C_FEATURE},
    {"__opencl_c_images", COMPILER_C_FEATURE},
    {"__opencl_c_3d_image_writes", COMPILER_C_FEATURE},
};

const size_t compiler_feature_count = sizeof(compiler_features) / sizeof(compiler_features[0]);
