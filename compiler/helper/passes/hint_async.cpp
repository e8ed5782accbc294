// SPDX-License-Identifier: MIT
// Tells the checker of asynchronous copies and of waits for them, where the program calls them.
#include "compiler/helper/passes/hints.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace
{

// Only the mangled name has the type: "PU3AS3f" is local float *, and "PU3AS1Dv4_i" global int4 *.
uint64_t elementSize(const CallInst &copy)
{
    StringRef type = copy.getCalledFunction()->getName().split("PU3AS").second.substr(1);
    uint64_t length = 1;
    if (type.consume_front("Dv") && !type.consumeInteger(10, length))
        type = type.substr(1);
    return PowerOf2Ceil(length) * StringSwitch<uint64_t>(type.take_front(1))
                                      .Cases({"a", "c", "h"}, 1)
                                      .Cases({"s", "t", "D"}, 2)
                                      .Cases({"i", "j", "f"}, 4)
                                      .Default(8);
}

// The builtin returns the event that it is given, so the checker's own passes through it.
void hintCopy(CallInst &copy, bool isStrided)
{
    IRBuilder<> builder(&copy);
    Use &event = copy.getArgOperandUse(copy.arg_size() - 1);
    Value *operands[HEDDLE_COPY_OPERAND_COUNT];
    operands[HEDDLE_COPY_EVENT] = event;
    operands[HEDDLE_COPY_DESTINATION] = copy.getArgOperand(0);
    operands[HEDDLE_COPY_SOURCE] = copy.getArgOperand(1);
    operands[HEDDLE_COPY_ELEMENTS] = copy.getArgOperand(2);
    operands[HEDDLE_COPY_STRIDE] = isStrided ? copy.getArgOperand(3) : builder.getInt64(1);
    operands[HEDDLE_COPY_ELEMENT_SIZE] = builder.getInt64(elementSize(copy));
    event = callChecker(builder, HEDDLE_CALL_COPY, operands);
    callChecker(builder, HEDDLE_CALL_COPIED, {})->moveAfter(&copy);
}

void hintWait(CallInst &wait)
{
    IRBuilder<> builder(&wait);
    callChecker(
        builder, HEDDLE_CALL_WAIT,
        {wait.getArgOperand(1), builder.CreateZExt(wait.getArgOperand(0), builder.getInt64Ty())});
}

} // namespace

void hintAsyncCopies(Function &function)
{
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        StringRef name = builtinName(instruction);
        auto *call = dyn_cast<CallInst>(&instruction);
        if (name == "async_work_group_copy" && call->arg_size() == 4)
            hintCopy(*call, false);
        else if (name == "async_work_group_strided_copy" && call->arg_size() == 5)
            hintCopy(*call, true);
        else if (name == "wait_group_events" && call->arg_size() == 2)
            hintWait(*call);
    }
}
