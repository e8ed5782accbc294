// SPDX-License-Identifier: MIT
/*
 * Dividing by zero and converting a float that is out of range give some value in OpenCL. In LLVM
 * they are undefined, and the optimiser would drop a check that comes afterwards, or the kernel.
 */
#include "compiler/helper/passes/passes.h"

static void guard_divisor(LLVMBuilderRef builder, LLVMValueRef division)
{
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMPositionBuilderBefore(builder, division);
    LLVMValueRef one = LLVMConstNeg(LLVMConstAllOnes(LLVMTypeOf(divisor)));
    LLVMValueRef is_zero = LLVMBuildIsNull(builder, divisor, "");
    LLVMSetOperand(division, 1, LLVMBuildSelect(builder, is_zero, one, divisor, ""));
}

static void freeze_result(LLVMBuilderRef builder, LLVMValueRef conversion)
{
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(conversion));
    LLVMValueRef frozen = LLVMBuildFreeze(builder, conversion, "");
    LLVMReplaceAllUsesWith(conversion, frozen);
    LLVMSetOperand(frozen, 0, conversion);
}

void define_arithmetic(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH_DEFINITION (function, module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem ||
                opcode == LLVMURem)
                guard_divisor(builder, instruction);
            else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
                freeze_result(builder, instruction);
        }
    }
    LLVMDisposeBuilder(builder);
}
