// SPDX-License-Identifier: MIT
// Copies into a program the builtins that it uses. LLVM's linker would consume the library, which
// would then have to be read again for each build, and would let a program's names capture the
// library's own calls.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
}

#include <llvm-c/BitReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace
{

// A builtin given an unset value gives an unset result. It does not make the program undefined.
template <typename FunctionOrCall> void allowUnsetValues(FunctionOrCall &target)
{
    target.removeRetAttr(Attribute::NoUndef);
    for (unsigned i = 0; i < target.arg_size(); i++)
        target.removeParamAttr(i, Attribute::NoUndef);
}

void readBody(Function &function)
{
    if (Error error = function.materialize())
        reportFatalUsageError(std::move(error));
    allowUnsetValues(function);
    for (BasicBlock &block : function) {
        for (Instruction &instruction : block) {
            if (auto *call = dyn_cast<CallInst>(&instruction))
                allowUnsetValues(*call);
        }
    }
}

class Importer final : public ValueMaterializer
{
  public:
    explicit Importer(Module &program) : program(program)
    {
    }

    Value *import(GlobalObject *original)
    {
        Value *copy = MapValue(original, copies, RF_None, nullptr, this);
        while (!pending.empty())
            define(pending.pop_back_val());
        return copy;
    }

  private:
    Value *materialize(Value *value) override
    {
        if (auto *function = dyn_cast<Function>(value))
            return declare(function);
        if (auto *variable = dyn_cast<GlobalVariable>(value))
            return declare(variable);
        return nullptr;
    }

    Value *declare(Function *function)
    {
        FunctionType *type = function->getFunctionType();
        if (function->isDeclaration())
            return program.getOrInsertFunction(function->getName(), type, function->getAttributes())
                .getCallee();
        pending.push_back(function);
        return Function::Create(type, GlobalValue::InternalLinkage, function->getName(), program);
    }

    Value *declare(GlobalVariable *variable)
    {
        auto *copy =
            new GlobalVariable(program, variable->getValueType(), variable->isConstant(),
                               GlobalValue::InternalLinkage, nullptr, variable->getName(), nullptr,
                               GlobalValue::NotThreadLocal, variable->getAddressSpace());
        copy->setAlignment(variable->getAlign());
        pending.push_back(variable);
        return copy;
    }

    void define(GlobalObject *original)
    {
        if (auto *variable = dyn_cast<GlobalVariable>(original)) {
            cast<GlobalVariable>(copies[variable])
                ->setInitializer(
                    MapValue(variable->getInitializer(), copies, RF_None, nullptr, this));
            return;
        }
        auto *function = cast<Function>(original);
        auto *copy = cast<Function>(copies[function]);
        if (function->isMaterializable())
            readBody(*function);
        for (auto [from, to] : zip(function->args(), copy->args()))
            copies[&from] = &to;
        SmallVector<ReturnInst *> returns;
        CloneFunctionInto(copy, function, copies, CloneFunctionChangeType::DifferentModule, returns,
                          "", nullptr, nullptr, this);
        copy->setVisibility(GlobalValue::DefaultVisibility);
        copy->setDSOLocal(true);
    }

    Module &program;
    ValueToValueMapTy copies;
    SmallVector<GlobalObject *> pending;
};

} // namespace

LLVMModuleRef library_open(struct job *job, const char *path)
{
    LLVMMemoryBufferRef file = nullptr;
    LLVMModuleRef library = nullptr;
    char *message = nullptr;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &message))
        job_error(job, "cannot read the builtin library, %s: %s", path, message);
    else if (LLVMGetBitcodeModuleInContext2(job->context, file, &library))
        job_error(job, "the builtin library, %s, is damaged", path);
    LLVMDisposeMessage(message);
    return library;
}

void import_builtins(LLVMModuleRef library, LLVMModuleRef module)
{
    SmallVector<std::pair<Function *, Function *>> wanted;
    for (Function &declared : *unwrap(module)) {
        Function *builtin = unwrap(library)->getFunction(declared.getName());
        if (declared.isDeclaration() && builtin && !builtin->isDeclaration() &&
            !builtin->hasLocalLinkage())
            wanted.emplace_back(&declared, builtin);
    }
    // The copies take over the names.
    for (auto [declared, builtin] : wanted)
        declared->setName("");

    Importer importer(*unwrap(module));
    for (auto [declared, builtin] : wanted) {
        declared->replaceAllUsesWith(importer.import(builtin));
        declared->eraseFromParent();
    }
}
