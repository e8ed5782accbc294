// SPDX-License-Identifier: MIT
/* Gives program-scope variables pages of their own, so that code and constants stay read-only. */
#include "compiler/helper/passes/passes.h"
#include "uapi/heddle_mmu.h"

void align_variables(LLVMModuleRef module)
{
    /* A section is as aligned as its strictest member, so one in .data and one in .bss will do. */
    bool is_aligned[2] = {false};

    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable;
         variable = LLVMGetNextGlobal(variable)) {
        LLVMValueRef value = LLVMGetInitializer(variable);
        if (!value || LLVMIsGlobalConstant(variable) ||
            LLVMGetLinkage(variable) == LLVMAppendingLinkage)
            continue;
        bool is_zero = LLVMIsNull(value) || LLVMIsUndef(value);
        LLVMSetSection(variable, is_zero ? ".bss" : ".data");
        if (!is_aligned[is_zero] && LLVMGetAlignment(variable) < HEDDLE_PAGE_SIZE)
            LLVMSetAlignment(variable, HEDDLE_PAGE_SIZE);
        is_aligned[is_zero] = true;
    }
}
