// SPDX-License-Identifier: MIT
/*
 * The instructions of uapi/heddle_isa.h. The optimiser sees them as calls, which it can reason
 * about; the code generator sees inline assembly, so LLVM needs no change.
 */
#include "compiler/helper/passes/passes.h"
#include "uapi/heddle_isa.h"

#include <stdio.h>
#include <string.h>

/* No device has larger work-groups. A bound lets 32-bit arithmetic on local ids be widened. */
#define GROUP_SIZE_BOUND (1U << 16)
#define LITERAL_ARGUMENT (-1)
#define MAX_OPERANDS     2

static const struct intrinsic {
    const char *name;
    /* For .insn: its format, and what stands before and after the immediate. */
    const char *format;
    const char *before;
    const char *after;
    const char *constraints;
    int funct3;
    int immediate;
    /* It neither reads nor changes any state, and concerns no other work-item. */
    bool pure;
} intrinsics[] = {
    {INTRINSIC_ID, "i", "$0, zero, ", "", "=r", HEDDLE_FUNCT3_ID, LITERAL_ARGUMENT, true},
    {INTRINSIC_SFU, "r", "", ", $0, $1, f0", "=f,f", HEDDLE_FUNCT3_SFU, LITERAL_ARGUMENT, true},
    {INTRINSIC_BARRIER, "i", "zero, zero, ", "", "~{memory}", HEDDLE_FUNCT3_CONTROL,
     HEDDLE_CONTROL_BARRIER, false},
    {INTRINSIC_WARP_BARRIER, "i", "zero, zero, ", "", "~{memory}", HEDDLE_FUNCT3_CONTROL,
     HEDDLE_CONTROL_WARP_BARRIER, false},
    {INTRINSIC_SHUFFLE, "r", "", ", $0, $1, $2", "=r,r,r", HEDDLE_FUNCT3_SHUFFLE, 0, false},
    {INTRINSIC_VOTE, "i", "$0, $1, ", "", "=r,r", HEDDLE_FUNCT3_VOTE, 0, false},
    {INTRINSIC_EXIT, "i", "zero, zero, ", "", "~{memory}", HEDDLE_FUNCT3_CONTROL,
     HEDDLE_CONTROL_EXIT, false},
    {.name = INTRINSIC_READ, .funct3 = HEDDLE_FUNCT3_READ, .immediate = LITERAL_ARGUMENT},
    {.name = INTRINSIC_WRITE, .funct3 = HEDDLE_FUNCT3_WRITE, .immediate = LITERAL_ARGUMENT},
    {0},
};

static bool is_texture(const struct intrinsic *intrinsic)
{
    return intrinsic->funct3 == HEDDLE_FUNCT3_READ || intrinsic->funct3 == HEDDLE_FUNCT3_WRITE;
}

bool is_intrinsic(LLVMValueRef function)
{
    const struct intrinsic *intrinsic = intrinsics;
    while (intrinsic->name && strcmp(intrinsic->name, name_of(function)) != 0)
        intrinsic++;
    return intrinsic->name;
}

static void bound_id(LLVMValueRef call, int64_t selector)
{
    int64_t first_dimension = selector & ~3;
    bool is_size =
        first_dimension == HEDDLE_ID_LOCAL_SIZE || first_dimension == HEDDLE_ID_ENQUEUED_SIZE;
    if (!is_size && first_dimension != HEDDLE_ID_LOCAL && selector != HEDDLE_ID_LANE &&
        selector != HEDDLE_ID_WARP)
        return;
    uint64_t low = is_size;
    uint64_t high = GROUP_SIZE_BOUND + low;
    LLVMAddCallSiteAttribute(call, LLVMAttributeReturnIndex,
                             LLVMCreateConstantRangeAttribute(
                                 context_of(call), attribute_kind("range"), 64, &low, &high));
}

void describe_intrinsics(LLVMModuleRef module)
{
    for (const struct intrinsic *intrinsic = intrinsics; intrinsic->name; intrinsic++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, intrinsic->name);
        if (!function)
            continue;
        add_attribute(function, "nounwind");
        if (is_texture(intrinsic))
            add_attribute(function, "willreturn");
        else
            add_attribute(function, intrinsic->pure ? "speculatable" : "convergent");
    }
    LLVMValueRef id = LLVMGetNamedFunction(module, INTRINSIC_ID);
    if (id) {
        FOR_EACH_USE (use, id)
            bound_id(LLVMGetUser(use), literal_argument(use));
    }
}

static void mark_call(LLVMValueRef call, const char *name)
{
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             LLVMCreateEnumAttribute(context_of(call), attribute_kind(name), 0));
}

static void lower_call(LLVMBuilderRef builder, const struct intrinsic *intrinsic, LLVMValueRef call,
                       int64_t immediate)
{
    char text[64];
    snprintf(text, sizeof(text), ".insn %s %d, %d, %s%d%s", intrinsic->format, HEDDLE_OPCODE_CUSTOM,
             intrinsic->funct3, intrinsic->before, (int)immediate, intrinsic->after);
    LLVMValueRef operands[MAX_OPERANDS];
    LLVMTypeRef types[MAX_OPERANDS];
    unsigned count = 0;
    for (unsigned i = intrinsic->immediate == LITERAL_ARGUMENT;
         i < LLVMGetNumArgOperands(call) && count < MAX_OPERANDS; i++, count++) {
        operands[count] = LLVMGetOperand(call, i);
        types[count] = LLVMTypeOf(operands[count]);
    }
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), types, count, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), intrinsic->constraints,
                                         strlen(intrinsic->constraints), !intrinsic->pure, false,
                                         LLVMInlineAsmDialectATT, false);

    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef instruction = LLVMBuildCall2(builder, type, code, operands, count, "");
    mark_call(instruction, "nounwind");
    /* A "memory" attribute of zero says that it touches none. */
    mark_call(instruction, intrinsic->pure ? "memory" : "convergent");
    if (strcmp(intrinsic->name, INTRINSIC_EXIT) == 0)
        mark_call(instruction, "noreturn");
    replace_instruction(call, instruction);
}

void lower_intrinsics(struct job *job, LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(job->context);
    for (const struct intrinsic *intrinsic = intrinsics; intrinsic->name; intrinsic++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, intrinsic->name);
        for (LLVMUseRef use; function && !job->failed && (use = LLVMGetFirstUse(function));) {
            int64_t immediate = intrinsic->immediate == LITERAL_ARGUMENT ? literal_argument(use)
                                                                         : intrinsic->immediate;
            if (immediate < 0 || !is_call_of(use))
                job_error(job, "'%s' must be called with a constant", intrinsic->name);
            else if (is_texture(intrinsic))
                lower_texture_call(builder, LLVMGetUser(use), intrinsic->funct3, immediate);
            else
                lower_call(builder, intrinsic, LLVMGetUser(use), immediate);
        }
    }
    LLVMDisposeBuilder(builder);
}
