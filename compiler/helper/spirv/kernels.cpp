// SPDX-License-Identifier: MIT
// Makes functions and calls what Clang would have made.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
#include "compiler/helper/spirv/spirv.h"
}

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

// The kernel keeps its name and metadata, and calls a function that has its body.
void splitKernel(Function &kernel)
{
    Function *body = Function::Create(kernel.getFunctionType(), kernel.getLinkage(),
                                      KERNEL_BODY_PREFIX + kernel.getName(), kernel.getParent());
    body->setAttributes(kernel.getAttributes());
    body->splice(body->end(), &kernel);
    body->setSubprogram(kernel.getSubprogram());
    kernel.setSubprogram(nullptr);
    kernel.replaceAllUsesWith(body);

    SmallVector<Value *> arguments;
    for (auto [from, to] : zip(kernel.args(), body->args())) {
        from.replaceAllUsesWith(&to);
        arguments.push_back(&from);
    }
    IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "", &kernel));
    builder.CreateCall(body, arguments)
        ->setAttributes(body->getAttributes().removeFnAttributes(kernel.getContext()));
    builder.CreateRetVoid();
    kernel.setCallingConv(CallingConv::PTX_Kernel);
    kernel.addFnAttr(UNIFORM_GROUPS, "false");
}

void adaptBody(Function &function)
{
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallInst>(&instruction);
        if (call && call->getIntrinsicID() == Intrinsic::not_intrinsic) {
            call->setCallingConv(CallingConv::C);
            call->setConvergent();
        }
    }
}

} // namespace

void spirv_adapt_functions(LLVMModuleRef module)
{
    for (Function *function : SmallVector<Function *>(make_pointer_range(*unwrap(module)))) {
        if (function->isDeclaration())
            continue;
        // SPIR-V does not say which functions reach a barrier. The optimiser finds out.
        function->setConvergent();
        adaptBody(*function);
        if (function->getCallingConv() == CallingConv::SPIR_KERNEL)
            splitKernel(*function);
        else
            function->setCallingConv(CallingConv::C);
    }
}
