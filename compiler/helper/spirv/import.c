// SPDX-License-Identifier: MIT
#include "compiler/helper/spirv/spirv.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>

/* LLVM's passes assume well-formed IR. */
static bool is_well_formed(struct job *job, LLVMModuleRef module)
{
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        job_error(job, "the SPIR-V module was translated wrongly: %.1000s", message);
    LLVMDisposeMessage(message);
    return !job->failed;
}

LLVMModuleRef spirv_import(struct job *job)
{
    struct buffer words = {0};
    LLVMModuleRef spir =
        spirv_validate(job, &words) ? spirv_translate(job, buffer_blob(&words)) : NULL;
    buffer_free(&words);
    if (!spir)
        return NULL;
    LLVMModuleRef module = spirv_renumber_spaces(spir);
    LLVMDisposeModule(spir);
    LLVMSetTarget(module, LLVMGetTarget(job->library));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(job->library));
    spirv_adapt_functions(module);
    spirv_rename_builtins(job->library, module);
    if (is_well_formed(job, module))
        return module;
    LLVMDisposeModule(module);
    return NULL;
}
