// SPDX-License-Identifier: MIT
// The checker's tags mean something only within one launch, and only to the checker. So a pointer
// loses its tag where the program could tell: in comparisons, as a number, and in global memory,
// where the host or a later kernel may follow it.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
#include "uapi/heddle_check.h"
#include "uapi/heddle_mmu.h"
}

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

using Variables = SmallPtrSet<const Value *, 4>;

Value *plainAddress(IRBuilder<> &builder, Value *pointer)
{
    constexpr unsigned tagBits = 64 - HEDDLE_TAG_SHIFT;
    Value *bits = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    return builder.CreateAShr(builder.CreateShl(bits, tagBits), tagBits);
}

Value *plainPointer(IRBuilder<> &builder, Value *pointer)
{
    return builder.CreateIntToPtr(plainAddress(builder, pointer), pointer->getType());
}

// The private variables that are copied whole to what may be global memory.
Variables findCopiedOut(Function &function)
{
    Variables variables;
    for (Instruction &instruction : instructions(function)) {
        auto *copy = dyn_cast<MemTransferInst>(&instruction);
        if (copy && !isa<AllocaInst>(getUnderlyingObject(copy->getRawDest())))
            variables.insert(getUnderlyingObject(copy->getRawSource()));
    }
    return variables;
}

void hideInStore(IRBuilder<> &builder, StoreInst &store, const Variables &copiedOut)
{
    const Value *variable = getUnderlyingObject(store.getPointerOperand());
    bool leaves = copiedOut.contains(variable);
    if (!leaves && isa<AllocaInst>(variable))
        return;
    Value *isGlobal = builder.CreateICmpULT(plainAddress(builder, store.getPointerOperand()),
                                            builder.getInt64(HEDDLE_VA_LOCAL));
    Value *pointer = store.getValueOperand();
    store.setOperand(0, builder.CreateSelect(builder.CreateOr(isGlobal, leaves),
                                             plainPointer(builder, pointer), pointer));
}

void hideIn(Function &function)
{
    Variables copiedOut = findCopiedOut(function);
    for (Instruction *instruction :
         SmallVector<Instruction *>(make_pointer_range(instructions(function)))) {
        if (!isa<StoreInst, ICmpInst, PtrToIntInst>(instruction) ||
            !instruction->getOperand(0)->getType()->isPointerTy())
            continue;
        IRBuilder<> builder(instruction);
        if (auto *store = dyn_cast<StoreInst>(instruction)) {
            hideInStore(builder, *store, copiedOut);
            continue;
        }
        for (Use &operand : instruction->operands())
            operand = plainPointer(builder, operand);
    }
}

} // namespace

void hide_tags(LLVMModuleRef module)
{
    for (Function &function : *unwrap(module))
        hideIn(function);
}
