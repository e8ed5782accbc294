// SPDX-License-Identifier: MIT
// Copies and fills become loads and stores in place. A call would cost spills, could not use the
// alignment that is known here, and might reach a kernel that the program has named memcpy.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
}

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

using namespace llvm;

namespace
{

constexpr uint64_t maxUnit = 8;
constexpr uint64_t maxUnrolledUnits = 16;

// The caller copies a struct that it passes by value, and passes the address.
void copyArguments(CallInst &call)
{
    BasicBlock &start = call.getFunction()->getEntryBlock();
    for (unsigned i = 0; i < call.arg_size(); i++) {
        if (!call.isByValArgument(i))
            continue;
        Type *type = call.getParamByValType(i);
        Align alignment = call.getParamAlign(i).valueOrOne();
        AllocaInst *copy = IRBuilder<>(&start, start.begin()).CreateAlloca(type);
        // SPIR-V states none for a parameter, and its accesses still expect that of the type.
        copy->setAlignment(std::max(alignment, copy->getAlign()));
        IRBuilder<> builder(&call);
        builder.CreateLifetimeStart(copy);
        builder.CreateMemCpy(copy, alignment, call.getArgOperand(i), alignment,
                             call.getDataLayout().getTypeAllocSize(type));
        IRBuilder<>(call.getNextNode()).CreateLifetimeEnd(copy);
        call.setArgOperand(i, copy);
        call.removeParamAttr(i, Attribute::ByVal);
    }
}

void moveUnit(IRBuilder<> &builder, MemIntrinsic &operation, Align unit, Value *index)
{
    unsigned width = unit.value() * 8;
    Type *type = builder.getIntNTy(width);
    Value *value;
    if (auto *fill = dyn_cast<MemSetInst>(&operation)) {
        value = builder.CreateMul(builder.CreateZExt(fill->getValue(), type),
                                  builder.getInt(APInt::getSplat(width, APInt(8, 1))));
    } else {
        Value *source = cast<MemCpyInst>(operation).getRawSource();
        value = builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, source, index),
                                          unit, operation.isVolatile());
    }
    builder.CreateAlignedStore(value,
                               builder.CreateInBoundsGEP(type, operation.getRawDest(), index), unit,
                               operation.isVolatile());
}

void expandKnownSize(MemIntrinsic &operation, uint64_t size)
{
    Align unit = commonAlignment(operation.getDestAlign().valueOrOne(), size | maxUnit);
    if (auto *copy = dyn_cast<MemCpyInst>(&operation))
        unit = std::min(unit, copy->getSourceAlign().valueOrOne());
    uint64_t count = size / unit.value();

    IRBuilder<> builder(&operation);
    if (count <= maxUnrolledUnits) {
        for (uint64_t i = 0; i < count; i++)
            moveUnit(builder, operation, unit, builder.getInt64(i));
        return;
    }
    auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), operation.getIterator());
    builder.SetInsertPoint(body->getParent(), body->getIterator());
    builder.SetCurrentDebugLocation(operation.getDebugLoc());
    moveUnit(builder, operation, unit, index);
}

// Only Clang's __builtin_memmove and its kin, which OpenCL lacks, get the slow loops of bytes.
void expand(MemIntrinsic &operation)
{
    TargetTransformInfo anyTarget(operation.getDataLayout());
    auto *size = dyn_cast<ConstantInt>(operation.getLength());
    if (auto *move = dyn_cast<MemMoveInst>(&operation)) {
        // LLVM compares the two pointers, and does not know that all spaces are one here.
        IRBuilder<> builder(move);
        move->setArgOperand(0, builder.CreateAddrSpaceCast(move->getRawDest(), builder.getPtrTy()));
        move->setArgOperand(1,
                            builder.CreateAddrSpaceCast(move->getRawSource(), builder.getPtrTy()));
        expandMemMoveAsLoop(move, anyTarget);
    } else if (size) {
        expandKnownSize(operation, size->getZExtValue());
    } else if (auto *copy = dyn_cast<MemCpyInst>(&operation)) {
        expandMemCpyAsLoop(copy, anyTarget);
    } else {
        expandMemSetAsLoop(cast<MemSetInst>(&operation));
    }
    operation.eraseFromParent();
}

template <typename Kind> SmallVector<Kind *> findAll(Module &module)
{
    SmallVector<Kind *> found;
    for (Function &function : module) {
        for (Instruction &instruction : instructions(function)) {
            if (auto *match = dyn_cast<Kind>(&instruction))
                found.push_back(match);
        }
    }
    return found;
}

} // namespace

void lower_copies(LLVMModuleRef module)
{
    for (CallInst *call : findAll<CallInst>(*unwrap(module)))
        copyArguments(*call);
    for (Function &function : *unwrap(module)) {
        for (Argument &parameter : function.args())
            parameter.removeAttr(Attribute::ByVal);
    }
    for (MemIntrinsic *operation : findAll<MemIntrinsic>(*unwrap(module)))
        expand(*operation);
}
