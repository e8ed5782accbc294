// SPDX-License-Identifier: MIT
#include "compiler/helper/passes/passes.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static bool is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
}

static LLVMValueRef declare_entry(LLVMValueRef stub, uint32_t block_size)
{
    LLVMContextRef context = context_of(stub);
    LLVMTypeRef block = LLVMPointerTypeInContext(context, SPACE_PRIVATE);
    LLVMValueRef entry =
        LLVMAddFunction(LLVMGetGlobalParent(stub), "",
                        LLVMFunctionType(LLVMVoidTypeInContext(context), &block, 1, false));
    add_attribute(entry, "convergent");
    add_attribute(entry, "nounwind");
    /* With these, a struct that the kernel only reads is read in place, and never copied. */
    add_attribute_at(entry, 1, "noalias", 0);
    add_attribute_at(entry, 1, "readonly", 0);
    add_attribute_at(entry, 1, "align", BINARY_ARGUMENT_BLOCK_ALIGNMENT);
    if (block_size)
        add_attribute_at(entry, 1, "dereferenceable", block_size);
    return entry;
}

static void move_body(LLVMValueRef from, LLVMValueRef to)
{
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
    LLVMSetSubprogram(to, LLVMGetSubprogram(from));
}

/* The stub passes a struct on by value, which gives each work-item its own copy. */
static void load_arguments(LLVMBuilderRef builder, const struct kernel *kernel, LLVMValueRef stub)
{
    LLVMPositionBuilderBefore(builder, first_instruction(kernel->entry));
    for (unsigned i = 0; i < kernel->note.argument_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(stub, i);
        LLVMValueRef value =
            build_offset(builder, LLVMGetParam(kernel->entry, 0), kernel->arguments[i].offset);
        if (!struct_parameter(stub, i))
            value = LLVMBuildLoad2(builder, LLVMTypeOf(parameter), value, "");
        LLVMReplaceAllUsesWith(parameter, value);
    }
}

static void exit_instead_of_returning(LLVMBuilderRef builder, LLVMValueRef entry)
{
    LLVMModuleRef module = LLVMGetGlobalParent(entry);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context_of(entry)), NULL, 0, false);
    LLVMValueRef leave = declare_function(module, INTRINSIC_EXIT, type);
    add_attribute(entry, "noreturn");
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(entry); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(last))
            continue;
        LLVMPositionBuilderBefore(builder, last);
        LLVMBuildCall2(builder, type, leave, NULL, 0, "");
        LLVMBuildUnreachable(builder);
        LLVMInstructionEraseFromParent(last);
    }
}

static void make_entry(struct kernel *kernel, LLVMValueRef stub, const char *name)
{
    kernel->entry = declare_entry(stub, kernel->note.argument_block_size);
    move_body(stub, kernel->entry);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context_of(stub));
    load_arguments(builder, kernel, stub);
    LLVMDisposeBuilder(builder);

    /* Another object may have declared it as a plain function. That means the body. */
    struct buffer body_name = {0};
    buffer_printf(&body_name, KERNEL_BODY_PREFIX "%s", name);
    LLVMValueRef body = LLVMGetNamedFunction(LLVMGetGlobalParent(stub), body_name.data);
    buffer_free(&body_name);
    LLVMReplaceAllUsesWith(stub, body ? body : kernel->entry);
    LLVMDeleteFunction(stub);
    LLVMSetValueName2(kernel->entry, name, strlen(name));

    /* Clang forbids inlining the body, as it would a kernel. */
    if (body && !has_attribute(body, "optnone")) {
        remove_attribute_at(body, LLVMAttributeFunctionIndex, "noinline");
        add_attribute(body, "alwaysinline");
    }
}

static void hide(LLVMValueRef global)
{
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAppendingLinkage)
        return;
    if (LLVMGetLinkage(global) != LLVMPrivateLinkage)
        LLVMSetLinkage(global, LLVMInternalLinkage);
    /* The loader expects all code in .text. */
    LLVMSetSection(global, "");
}

void make_entries(struct job *job, LLVMModuleRef module, struct kernel_list *kernels)
{
    size_t count = 0;
    FOR_EACH_DEFINITION (function, module) {
        count += is_kernel(function);
        hide(function);
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
         global = LLVMGetNextGlobal(global))
        hide(global);

    kernels->items = allocate(count, sizeof(*kernels->items));
    LLVMValueRef next = definition_from(LLVMGetFirstFunction(module));
    while (next) {
        LLVMValueRef function = next;
        next = definition_from(LLVMGetNextFunction(function));
        if (!is_kernel(function))
            continue;
        struct kernel *kernel = kernel_list_add(job, kernels, function);
        make_entry(kernel, function, kernels->strings.data + kernel->note.name);
    }
}

/* The optimiser would take a path that never returns for a cold one, and inline nothing on it. */
void lower_exits(struct job *job, const struct kernel_list *kernels)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(job->context);
    for (size_t i = 0; i < kernels->count; i++)
        exit_instead_of_returning(builder, kernels->items[i].entry);
    LLVMDisposeBuilder(builder);
}
