/* SPDX-License-Identifier: MIT */
/* From SPIR-V to IR that looks as if Clang had made it from OpenCL C. */
#ifndef HEDDLE_HELPER_SPIRV_H
#define HEDDLE_HELPER_SPIRV_H

#include "compiler/helper/job.h"

/* validate.c: checks the request's source, and appends it to `module` as rewritten. */
bool spirv_validate(struct job *job, struct buffer *module);

/* rewrite.cpp: the same module in words that the translator knows. It must have been parsed. */
void spirv_rewrite(const uint32_t *words, size_t count, struct buffer *result);

/* import.c: validates it, and takes the steps below. NULL on failure. */
LLVMModuleRef spirv_import(struct job *job);

/* translate.c: runs the Khronos translator, which gives IR for SPIR. NULL on failure. */
LLVMModuleRef spirv_translate(struct job *job, struct compiler_blob words);

/* spaces.cpp: a copy of that with our address spaces. */
LLVMModuleRef spirv_renumber_spaces(LLVMModuleRef spir);

/* kernels.cpp: gives functions our conventions, and each kernel a stub. */
void spirv_adapt_functions(LLVMModuleRef module);

/* names.cpp: gives builtins the names that they have in the library. */
void spirv_rename_builtins(LLVMModuleRef library, LLVMModuleRef module);

#endif
