// SPDX-License-Identifier: MIT
// For what the device has no instruction, the code generator would call libgcc or the C library,
// and there is neither. So such operations become calls of builtins here, in time for the optimiser
// and for the count of the stack. The rest of LLVM's routines are ruled out elsewhere: copies in
// copies.cpp, long double and complex numbers by Clang's options, and shifts in target.c.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
}

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace
{

// The device has integers of 64 bits, and LLVM itself expands those of more than 128.
bool isWide(Type *type)
{
    return type->isIntOrIntVectorTy() && type->getScalarSizeInBits() > 64 &&
           type->getScalarSizeInBits() <= 128;
}

// The builtin that does a floating-point operation, or nothing.
StringRef mathBuiltin(const Instruction &operation)
{
    if (operation.getOpcode() == Instruction::FRem)
        return "fmod";
    const auto *call = dyn_cast<IntrinsicInst>(&operation);
    if (!call)
        return "";
    StringRef name = Intrinsic::getBaseName(call->getIntrinsicID()).drop_front(strlen("llvm."));
    if (name == "powi")
        return "pown";
    return is_contained({"acos",  "asin", "atan",  "atan2",  "cos",  "cosh",  "exp",
                         "exp10", "exp2", "frexp", "ldexp",  "log",  "log10", "log2",
                         "modf",  "pow",  "sin",   "sincos", "sinh", "tan",   "tanh"},
                        name)
               ? name
               : "";
}

// With a result of 128 bits, llround(x) becomes a conversion of round(x). Returns what is left.
Instruction &splitRounding(Instruction &operation)
{
    auto *call = dyn_cast<IntrinsicInst>(&operation);
    Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (id != Intrinsic::llround && id != Intrinsic::llrint)
        return operation;
    Value *whole = IRBuilder<>(call).CreateUnaryIntrinsic(
        id == Intrinsic::llround ? Intrinsic::round : Intrinsic::rint, call->getArgOperand(0));
    auto *conversion = new FPToSIInst(whole, call->getType());
    ReplaceInstWithInst(call, conversion);
    return *conversion;
}

bool needsRoutine(const Instruction &operation)
{
    if (operation.isIntDivRem() || isa<FPToSIInst, FPToUIInst>(operation))
        return isWide(operation.getType());
    if (isa<SIToFPInst, UIToFPInst>(operation))
        return isWide(operation.getOperand(0)->getType());
    return !mathBuiltin(operation).empty();
}

Value *call(IRBuilder<> &builder, const Twine &name, Type *result, ArrayRef<Value *> arguments)
{
    SmallVector<Type *> types(map_range(arguments, [](Value *value) { return value->getType(); }));
    Module *module = builder.GetInsertBlock()->getModule();
    return builder.CreateCall(
        module->getOrInsertFunction(name.str(), FunctionType::get(result, types, false)),
        arguments);
}

StringRef mangle(Type *type)
{
    return type->isHalfTy() ? "Dh" : type->isFloatTy() ? "f" : type->isDoubleTy() ? "d" : "i";
}

// A second result, as of frexp(), comes back through a pointer.
SmallVector<Value *, 2> callMath(IRBuilder<> &builder, StringRef builtin, ArrayRef<Type *> results,
                                 SmallVector<Value *> arguments)
{
    std::string name = ("_Z" + Twine(builtin.size()) + builtin).str();
    for (Value *&argument : arguments) {
        if (argument->getType()->isIntegerTy())
            argument = builder.CreateSExtOrTrunc(argument, builder.getInt32Ty());
        name += mangle(argument->getType());
    }
    if (results.size() == 1)
        return {call(builder, name, results[0], arguments)};

    BasicBlock &start = builder.GetInsertBlock()->getParent()->getEntryBlock();
    arguments.push_back(IRBuilder<>(&start, start.begin()).CreateAlloca(results[1]));
    Value *first = call(builder, name + "P" + mangle(results[1]), results[0], arguments);
    return {first, builder.CreateLoad(results[1], arguments.back())};
}

// See builtins/wide.cl, whose functions are named after these instructions.
Value *callWide(IRBuilder<> &builder, const Instruction &operation, Type *result,
                SmallVector<Value *> arguments)
{
    Type *wide = builder.getInt128Ty();
    unsigned opcode = operation.getOpcode();
    bool isSigned =
        opcode == Instruction::SDiv || opcode == Instruction::SRem || opcode == Instruction::SIToFP;
    for (Value *&argument : arguments) {
        argument = argument->getType()->isIntegerTy()
                       ? builder.CreateIntCast(argument, wide, isSigned)
                       : builder.CreateFPExt(argument, builder.getDoubleTy());
    }
    std::string name = std::string(INTRINSIC_PREFIX "wide_") + operation.getOpcodeName();
    if (result->isIntegerTy())
        return builder.CreateTrunc(call(builder, name, wide, arguments), result);
    // An integer that a half can reach is exact as a float, so that rounds only once.
    if (result->isDoubleTy())
        return call(builder, name + "_double", result, arguments);
    return builder.CreateFPTrunc(call(builder, name + "_float", builder.getFloatTy(), arguments),
                                 result);
}

// Vectors are done an element at a time.
void replace(Instruction &operation)
{
    IRBuilder<> builder(&operation);
    Type *type = operation.getType();
    SmallVector<Type *, 2> types(type->isStructTy() ? type->subtypes() : ArrayRef(type)), scalars;
    SmallVector<Value *, 2> results;
    for (Type *part : types) {
        scalars.push_back(part->getScalarType());
        results.push_back(PoisonValue::get(part));
    }
    auto *vector = dyn_cast<FixedVectorType>(types[0]);
    StringRef builtin = mathBuiltin(operation);

    for (unsigned i = 0; i < (vector ? vector->getNumElements() : 1); i++) {
        SmallVector<Value *> arguments;
        for (Value *operand : drop_end(operation.operands(), isa<CallInst>(operation)))
            arguments.push_back(operand->getType()->isVectorTy()
                                    ? builder.CreateExtractElement(operand, i)
                                    : operand);
        SmallVector<Value *, 2> values =
            builtin.empty()
                ? SmallVector<Value *, 2>{callWide(builder, operation, scalars[0], arguments)}
                : callMath(builder, builtin, scalars, arguments);
        for (auto [result, value] : zip(results, values))
            result = vector ? builder.CreateInsertElement(result, value, i) : value;
    }
    Value *whole = type->isStructTy() ? PoisonValue::get(type) : results[0];
    for (unsigned i = 0; type->isStructTy() && i < results.size(); i++)
        whole = builder.CreateInsertValue(whole, results[i], i);
    operation.replaceAllUsesWith(whole);
    operation.eraseFromParent();
}

// What only Clang's own types and builtins can ask for. NULL if all is well.
const char *whatIsLacking(const Instruction &operation)
{
    auto isForeign = [](const Value *value) {
        Type *type = value->getType()->getScalarType();
        return type->isFloatingPointTy() && !type->isHalfTy() && !type->isFloatTy() &&
               !type->isDoubleTy();
    };
    if (isForeign(&operation) || any_of(operation.operands(), isForeign))
        return "floating-point types but half, float and double";
    if (!operation.isAtomic() || isa<FenceInst>(operation))
        return nullptr;

    const auto *change = dyn_cast<AtomicRMWInst>(&operation);
    const auto *swap = dyn_cast<AtomicCmpXchgInst>(&operation);
    Type *type = change || swap ? operation.getOperand(1)->getType() : getLoadStoreType(&operation);
    Align alignment = change ? change->getAlign()
                      : swap ? swap->getAlign()
                             : getLoadStoreAlignment(&operation);
    uint64_t size = operation.getDataLayout().getTypeStoreSize(type);
    return size > sizeof(uint64_t) || size > alignment.value()
               ? "atomics that are misaligned or wider than 64 bits"
               : nullptr;
}

} // namespace

void call_routines(struct job *job, LLVMModuleRef module)
{
    SmallVector<Instruction *> operations;
    for (Function &function : *unwrap(module)) {
        for (Instruction &original : make_early_inc_range(instructions(function))) {
            Instruction &instruction = splitRounding(original);
            if (const char *lacking = whatIsLacking(instruction)) {
                job_error(job, "the device has no %s", lacking);
                return;
            }
            if (needsRoutine(instruction))
                operations.push_back(&instruction);
        }
    }
    for (Instruction *operation : operations)
        replace(*operation);
}
