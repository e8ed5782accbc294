// SPDX-License-Identifier: MIT
// LLVM obeys always_inline and "#pragma unroll N" whatever they cost. They are only hints, so those
// that would multiply the code beyond reason are left to the optimiser's own judgement.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
}

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

// In instructions before optimising, for a function with all that is forced into it.
constexpr uint64_t maxInlinedSize = 20000;
// Of a loop's body, through the loops around it too.
constexpr uint64_t maxCopies = 4096;

// The program has no recursion.
uint64_t limitInlining(Function &function, DenseMap<Function *, uint64_t> &sizes)
{
    if (auto known = sizes.find(&function); known != sizes.end())
        return known->second;
    uint64_t size = 0;
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallInst>(&instruction);
        Function *callee = call ? call->getCalledFunction() : nullptr;
        size++;
        if (!callee || !call->hasFnAttr(Attribute::AlwaysInline))
            continue;
        uint64_t added = limitInlining(*callee, sizes);
        // One copy is no growth.
        if (added > maxInlinedSize && !callee->hasOneUse()) {
            callee->removeFnAttr(Attribute::AlwaysInline);
            call->removeFnAttr(Attribute::AlwaysInline);
        } else {
            size += added;
        }
    }
    return sizes[&function] = size;
}

// Returns how many copies there will be of the innermost body.
uint64_t limitUnrolling(Loop &loop)
{
    uint64_t copies = 1;
    for (Loop *inner : loop)
        copies = std::max(copies, limitUnrolling(*inner));
    uint64_t count = getIntLoopAttribute(&loop, "llvm.loop.unroll.count", 1);
    if (count <= maxCopies / copies)
        return std::max<uint64_t>(count, 1) * copies;
    loop.setLoopID(makePostTransformationMetadata(loop.getHeader()->getContext(), loop.getLoopID(),
                                                  {"llvm.loop.unroll.count"}, {}));
    return copies;
}

bool hasLoopHints(const Function &function)
{
    return any_of(function, [](const BasicBlock &block) {
        MDNode *hints = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
        return hints && findOptionMDForLoopID(hints, "llvm.loop.unroll.count");
    });
}

} // namespace

void limit_growth(LLVMModuleRef module)
{
    DenseMap<Function *, uint64_t> sizes;
    for (Function &function : *unwrap(module)) {
        limitInlining(function, sizes);
        if (!hasLoopHints(function))
            continue;
        LoopInfo loops{DominatorTree(function)};
        for (Loop *loop : loops)
            limitUnrolling(*loop);
    }
}
