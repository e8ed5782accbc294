/* SPDX-License-Identifier: MIT */
/* What the files that write the checker's hints share. It is C++. */
#ifndef HEDDLE_HELPER_HINTS_H
#define HEDDLE_HELPER_HINTS_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
#include "uapi/heddle_check.h"
}

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

// hints.cpp

// Returns the first operand as the checker has left it.
llvm::CallInst *callChecker(llvm::IRBuilder<> &builder, heddle_check_call call,
                            llvm::ArrayRef<llvm::Value *> operands);
const llvm::Value *withoutHints(const llvm::Value *pointer);
// What a pointer was derived from, as far as the function shows.
const llvm::Value *objectOf(const llvm::Value *pointer);
bool isPrivate(const llvm::Value *pointer);
// The name in the source of the builtin that the program calls; empty for any other instruction.
llvm::StringRef builtinName(const llvm::Instruction &instruction);

// hint_async.cpp, which runs before objects get their tags.

void hintAsyncCopies(llvm::Function &function);

// hint_values.cpp

// Either a pattern, or the last two operands of HEDDLE_CALL_WRITE, or nothing.
struct WrittenValue {
    llvm::Value *pattern = nullptr;
    llvm::Value *bytes = nullptr;
    llvm::Value *padding = nullptr;
};

// Adds the code, just before a write, that shows its value to the checker.
class ValueDescriber
{
  public:
    explicit ValueDescriber(llvm::Module &module);
    WrittenValue describe(llvm::StoreInst &store);
    // A copy's source must have had its hint.
    WrittenValue describe(llvm::MemIntrinsic &operation);

  private:
    llvm::BitVector paddingOf(const llvm::MemTransferInst &copy, uint64_t size) const;
    llvm::Value *bitmapOf(const llvm::BitVector &padding);

    llvm::Module &module;
    // The types of the program's structures by size: as its source has them, or else as its IR
    // does.
    llvm::DenseMap<uint64_t, llvm::SmallVector<const llvm::DIType *>> sourceTypes;
    llvm::DenseMap<uint64_t, llvm::SmallVector<llvm::Type *>> irTypes;
    llvm::DenseMap<llvm::Constant *, llvm::GlobalVariable *> bitmaps;
    // Where each function puts the values that it stores.
    llvm::DenseMap<std::pair<llvm::Function *, llvm::Type *>, llvm::AllocaInst *> spills;
};

#endif
