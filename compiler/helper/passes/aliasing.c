// SPDX-License-Identifier: MIT
/*
 * Tells the optimiser which accesses cannot overlap. Types say nothing here, since kernels pun
 * them freely; address spaces do, but the RISC-V target does not know that. So each space becomes
 * a "type" of LLVM's type-based alias analysis.
 */
#include "compiler/helper/passes/passes.h"

#include <string.h>

struct tags {
    unsigned kind;
    /* Private and generic accesses have none, and so may overlap anything. */
    LLVMValueRef of_space[SPACE_CONSTANT + 1];
    /* The intrinsics that touch texels, which are global memory. */
    LLVMValueRef image_read, image_write;
};

static LLVMMetadataRef number(LLVMContextRef context, uint64_t value)
{
    return LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), value, false));
}

static LLVMMetadataRef text(LLVMContextRef context, const char *string)
{
    return LLVMMDStringInContext2(context, string, strlen(string));
}

static LLVMValueRef make_tag(LLVMContextRef context, const char *space, bool immutable)
{
    LLVMMetadataRef root_name = text(context, "address spaces");
    LLVMMetadataRef root = LLVMMDNodeInContext2(context, &root_name, 1);
    LLVMMetadataRef type_fields[] = {text(context, space), root, number(context, 0)};
    LLVMMetadataRef type = LLVMMDNodeInContext2(context, type_fields, 3);
    LLVMMetadataRef tag_fields[] = {type, type, number(context, 0), number(context, immutable)};
    return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, tag_fields, 4));
}

static void tag_access(const struct tags *tags, LLVMValueRef instruction)
{
    bool store = LLVMIsAStoreInst(instruction);
    LLVMValueRef callee = callee_of(instruction);
    if (callee && (callee == tags->image_read || callee == tags->image_write))
        LLVMSetMetadata(instruction, tags->kind, tags->of_space[SPACE_GLOBAL]);
    if (!store && !LLVMIsALoadInst(instruction))
        return;
    unsigned space = address_space_of(LLVMGetOperand(instruction, store));
    LLVMSetMetadata(instruction, tags->kind,
                    space <= SPACE_CONSTANT ? tags->of_space[space] : NULL);
}

/*
 * LLVM takes "restrict" to mean that a barrier cannot change the memory either, though other
 * work-items write it through the very same pointer.
 */
static void forget_restrict(LLVMValueRef function)
{
    if (LLVMGetLinkage(function) != LLVMInternalLinkage)
        return;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        remove_attribute_at(function, i + 1, "noalias");
}

void describe_aliasing(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct tags tags = {
        .kind = LLVMGetMDKindIDInContext(context, "tbaa", strlen("tbaa")),
        .of_space[SPACE_GLOBAL] = make_tag(context, "global", false),
        .of_space[SPACE_LOCAL] = make_tag(context, "local", false),
        .of_space[SPACE_CONSTANT] = make_tag(context, "constant", true),
        .image_read = LLVMGetNamedFunction(module, INTRINSIC_READ),
        .image_write = LLVMGetNamedFunction(module, INTRINSIC_WRITE),
    };
    bool has_barrier = LLVMGetNamedFunction(module, INTRINSIC_BARRIER) ||
                       LLVMGetNamedFunction(module, INTRINSIC_WARP_BARRIER);
    FOR_EACH_DEFINITION (function, module) {
        FOR_EACH_INSTRUCTION (instruction, function)
            tag_access(&tags, instruction);
        if (has_barrier)
            forget_restrict(function);
    }
}
