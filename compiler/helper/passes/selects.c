// SPDX-License-Identifier: MIT
/*
 * RISC-V has no floating-point select, so LLVM would branch, and split the warp. Selecting the
 * bits as an integer takes Zicond's instructions instead. InstCombine would undo this.
 */
#include "compiler/helper/passes/passes.h"

/* An integer type of the same shape; NULL unless the type is floating-point. */
static LLVMTypeRef bits_type(LLVMTypeRef type)
{
    LLVMTypeRef scalar = scalar_type(type);
    unsigned width;
    switch (LLVMGetTypeKind(scalar)) {
    case LLVMHalfTypeKind:
        width = 16;
        break;
    case LLVMFloatTypeKind:
        width = 32;
        break;
    case LLVMDoubleTypeKind:
        width = 64;
        break;
    default:
        return NULL;
    }
    LLVMTypeRef integer = LLVMIntTypeInContext(LLVMGetTypeContext(type), width);
    return scalar == type ? integer : LLVMVectorType(integer, LLVMGetVectorSize(type));
}

static void lower_select(LLVMBuilderRef builder, LLVMValueRef select)
{
    LLVMTypeRef bits = bits_type(LLVMTypeOf(select));
    if (!bits)
        return;
    LLVMPositionBuilderBefore(builder, select);
    LLVMValueRef if_true = LLVMBuildBitCast(builder, LLVMGetOperand(select, 1), bits, "");
    LLVMValueRef if_false = LLVMBuildBitCast(builder, LLVMGetOperand(select, 2), bits, "");
    LLVMValueRef chosen =
        LLVMBuildSelect(builder, LLVMGetOperand(select, 0), if_true, if_false, "");
    replace_instruction(select, LLVMBuildBitCast(builder, chosen, LLVMTypeOf(select), ""));
}

void lower_selects(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH_DEFINITION (function, module) {
        LLVMValueRef next = first_instruction(function);
        while (next) {
            LLVMValueRef instruction = next;
            next = next_instruction(instruction);
            if (LLVMIsASelectInst(instruction))
                lower_select(builder, instruction);
        }
    }
    LLVMDisposeBuilder(builder);
}
