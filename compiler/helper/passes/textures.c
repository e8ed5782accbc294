// SPDX-License-Identifier: MIT
/*
 * hd.read and hd.write take their operands in consecutive floating-point registers. Inline assembly
 * cannot ask for any such run, so it always names the one that starts at f0.
 */
#include "compiler/helper/passes/passes.h"
#include "uapi/heddle_isa.h"

#include <stdio.h>
#include <string.h>

/* Of both intrinsics, after the literal. The second is a read's sampler, or a write's colour. */
#define IMAGE_ARGUMENT      1
#define SECOND_ARGUMENT     2
#define COORDINATE_ARGUMENT 3

#define MAX_OPERANDS (1 + HEDDLE_COLOUR_WORDS + 3)

struct operands {
    LLVMValueRef values[MAX_OPERANDS];
    LLVMTypeRef types[MAX_OPERANDS];
    unsigned count;
    unsigned next_float;
    char constraints[128];
};

static void add_operand(struct operands *operands, LLVMValueRef value)
{
    size_t used = strlen(operands->constraints), room = sizeof(operands->constraints) - used;
    LLVMTypeRef type = LLVMTypeOf(value);

    if (LLVMGetTypeKind(type) == LLVMFloatTypeKind)
        snprintf(operands->constraints + used, room, "{f%u},", operands->next_float++);
    else
        snprintf(operands->constraints + used, room, "r,");
    operands->types[operands->count] = type;
    operands->values[operands->count++] = value;
}

static LLVMValueRef index_of(LLVMValueRef call, unsigned index)
{
    return LLVMConstInt(LLVMInt32TypeInContext(context_of(call)), index, false);
}

/* Adds the coordinates, which come last, and builds the instruction. */
static LLVMValueRef build_instruction(LLVMBuilderRef builder, LLVMValueRef call, unsigned funct3,
                                      unsigned variant, struct operands *operands,
                                      LLVMTypeRef result, const char *sources)
{
    char text[64], constraints[sizeof(operands->constraints) + 16];

    for (unsigned i = 0; i < HEDDLE_TEXTURE_COORDINATES(variant); i++)
        add_operand(operands, LLVMGetOperand(call, COORDINATE_ARGUMENT + i));
    snprintf(text, sizeof(text), ".insn r %d, %u, %u, f0, %s", HEDDLE_OPCODE_CUSTOM, funct3,
             variant, sources);
    snprintf(constraints, sizeof(constraints), "%s~{memory}", operands->constraints);

    LLVMTypeRef type = LLVMFunctionType(result, operands->types, operands->count, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                         true, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, code, operands->values, operands->count, "");
}

static LLVMValueRef build_read(LLVMBuilderRef builder, LLVMValueRef call, unsigned variant)
{
    struct operands operands = {.constraints = "={f0},={f1},={f2},={f3},"};
    LLVMTypeRef word = LLVMGetElementType(LLVMTypeOf(call));
    LLVMTypeRef results = LLVMStructTypeInContext(
        context_of(call), (LLVMTypeRef[]){word, word, word, word}, HEDDLE_COLOUR_WORDS, false);

    add_operand(&operands, LLVMGetOperand(call, IMAGE_ARGUMENT));
    add_operand(&operands, LLVMGetOperand(call, SECOND_ARGUMENT));

    LLVMValueRef words =
        build_instruction(builder, call, HEDDLE_FUNCT3_READ, variant, &operands, results, "$4, $5");
    LLVMValueRef colour = LLVMGetPoison(LLVMTypeOf(call));
    for (unsigned i = 0; i < HEDDLE_COLOUR_WORDS; i++)
        colour = LLVMBuildInsertElement(
            builder, colour, LLVMBuildExtractValue(builder, words, i, ""), index_of(call, i), "");
    return colour;
}

static LLVMValueRef build_write(LLVMBuilderRef builder, LLVMValueRef call, unsigned variant)
{
    struct operands operands = {0};
    LLVMValueRef colour = LLVMGetOperand(call, SECOND_ARGUMENT);

    add_operand(&operands, LLVMGetOperand(call, IMAGE_ARGUMENT));
    for (unsigned i = 0; i < HEDDLE_COLOUR_WORDS; i++)
        add_operand(&operands, LLVMBuildExtractElement(builder, colour, index_of(call, i), ""));
    return build_instruction(builder, call, HEDDLE_FUNCT3_WRITE, variant, &operands,
                             LLVMTypeOf(call), "$0, zero");
}

void lower_texture_call(LLVMBuilderRef builder, LLVMValueRef call, unsigned funct3,
                        unsigned variant)
{
    LLVMPositionBuilderBefore(builder, call);
    replace_instruction(call, funct3 == HEDDLE_FUNCT3_READ ? build_read(builder, call, variant)
                                                           : build_write(builder, call, variant));
}
