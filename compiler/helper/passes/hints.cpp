// SPDX-License-Identifier: MIT
// The checker's hints: see uapi/heddle_check.h. They describe accesses as the source has them,
// before vectors and structures are split into what the instructions can move.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/passes/passes.h"
#include "uapi/heddle_check.h"
}

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace
{

constexpr uint32_t digestMultiplier = 0x9e3779b1;

// Returns the pointer as the checker has left it.
CallInst *hint(IRBuilder<> &builder, const char *mnemonic, Value *pointer, Value *description)
{
    auto *type =
        FunctionType::get(pointer->getType(), {pointer->getType(), builder.getInt64Ty()}, false);
    auto *code = InlineAsm::get(type, std::string(mnemonic) + " zero, $0, $2", "=r,0,r", true);
    return builder.CreateCall(type, code, {pointer, description});
}

// Objects.

void tag(Function &function, BasicBlock::iterator place, Value *start, uint64_t object)
{
    IRBuilder<> builder(place->getParent(), place);
    CallInst *tagged = hint(builder, "sltu", start, builder.getInt64(object));
    start->replaceUsesWithIf(tagged, [&](Use &use) {
        auto *user = dyn_cast<Instruction>(use.getUser());
        return user && user != tagged && user->getFunction() == &function &&
               !user->isLifetimeStartOrEnd();
    });
}

uint64_t describe(kernel_list *kernels, unsigned kind, StringRef name, uint64_t size)
{
    return HEDDLE_OBJECT(kind, kernel_list_add_string(kernels, name.str().c_str()), size);
}

void tagArguments(const kernel &kernel)
{
    Function &entry = *unwrap<Function>(kernel.entry);
    for (Instruction &instruction : make_early_inc_range(instructions(entry))) {
        auto *load = dyn_cast<LoadInst>(&instruction);
        int64_t offset = 0;
        if (!load || !load->getType()->isPointerTy() ||
            GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                             entry.getDataLayout()) != entry.getArg(0))
            continue;
        for (unsigned i = 0; i < kernel.note.argument_count; i++) {
            if (kernel.arguments[i].offset == offset)
                tag(entry, std::next(load->getIterator()), load,
                    HEDDLE_OBJECT(HEDDLE_OBJECT_ARGUMENT, i, 0));
        }
    }
}

void tagPrivateVariables(kernel_list *kernels, Function &function)
{
    SmallVector<AllocaInst *> variables;
    for (Instruction &instruction : function.getEntryBlock()) {
        auto *variable = dyn_cast<AllocaInst>(&instruction);
        if (variable && variable->isStaticAlloca() &&
            variable->getAllocatedType()->isAggregateType())
            variables.push_back(variable);
    }
    for (AllocaInst *variable : variables) {
        auto declarations = findDVRDeclares(variable);
        if (!declarations.empty())
            tag(function, std::next(variable->getIterator()), variable,
                describe(kernels, HEDDLE_OBJECT_PRIVATE,
                         declarations.front()->getVariable()->getName(),
                         function.getDataLayout().getTypeAllocSize(variable->getAllocatedType())));
    }
}

void tagVariable(kernel_list *kernels, GlobalVariable &variable)
{
    SmallVector<DIGlobalVariableExpression *> descriptions;
    variable.getDebugInfo(descriptions);
    StringRef name = descriptions.empty() ? "" : descriptions.front()->getVariable()->getName();
    // SPIR-V often comes without descriptions.
    if (name.empty() && variable.isConstant())
        return;
    unsigned space = variable.getAddressSpace();
    uint64_t object =
        describe(kernels, space == SPACE_LOCAL ? HEDDLE_OBJECT_LOCAL : HEDDLE_OBJECT_CONSTANT,
                 name.empty() ? variable.getName() : name,
                 variable.getDataLayout().getTypeAllocSize(variable.getValueType()));
    if (space == SPACE_GLOBAL && !variable.isConstant())
        object |= HEDDLE_OBJECT_WRITABLE;

    convertUsersOfConstantsToInstructions({&variable});
    SetVector<Function *> functions;
    for (User *user : variable.users()) {
        if (auto *instruction = dyn_cast<Instruction>(user))
            functions.insert(instruction->getFunction());
    }
    for (Function *function : functions)
        tag(*function, function->getEntryBlock().begin(), &variable, object);
}

// Accesses.

struct Access {
    unsigned flags;
    Value *size;
    Align alignment;
    Value *digest = nullptr;
};

void announce(Use &pointer, Access access)
{
    // Had it been tagged, the hint would stand in the way.
    if (isa<AllocaInst, GlobalVariable>(getUnderlyingObject(pointer)))
        return;
    IRBuilder<> builder(cast<Instruction>(pointer.getUser()));
    auto field = [&](Value *value, uint64_t one) {
        return builder.CreateMul(builder.CreateZExt(value, builder.getInt64Ty()),
                                 builder.getInt64(one));
    };
    Value *limit = ConstantInt::get(access.size->getType(), HEDDLE_CHECK_MAX_SIZE);
    Value *size =
        builder.CreateSelect(builder.CreateICmpULT(access.size, limit), access.size, limit);
    unsigned order = std::min<unsigned>(Log2(access.alignment), HEDDLE_CHECK_MAX_ORDER);
    unsigned flags = access.flags | (access.digest ? HEDDLE_CHECK_HAS_DIGEST : 0);

    Value *description = builder.CreateOr(field(size, HEDDLE_CHECK_ACCESS(0, 0, 1)),
                                          HEDDLE_CHECK_ACCESS(flags, order, 0));
    if (access.digest)
        description = builder.CreateOr(description, field(access.digest, UINT64_C(1) << 32));
    pointer = hint(builder, "slt", pointer, description);
}

Value *sizeOf(const Instruction &instruction, Type *type)
{
    return ConstantInt::get(Type::getInt64Ty(type->getContext()),
                            instruction.getDataLayout().getTypeStoreSize(type));
}

Value *digestOf(StoreInst &store)
{
    Type *type = store.getValueOperand()->getType();
    unsigned bits = type->getPrimitiveSizeInBits();
    if (!bits || (bits > 32 && bits % 32) || store.getPointerAddressSpace() == SPACE_PRIVATE)
        return nullptr;
    IRBuilder<> builder(&store);
    Value *value = builder.CreateFreeze(store.getValueOperand());
    if (bits <= 32)
        return builder.CreateBitCast(value, builder.getIntNTy(bits));

    Value *words =
        builder.CreateBitCast(value, FixedVectorType::get(builder.getInt32Ty(), bits / 32));
    Value *digest = builder.getInt32(0);
    for (unsigned i = 0; i < bits / 32; i++)
        digest = builder.CreateAdd(builder.CreateMul(digest, builder.getInt32(digestMultiplier)),
                                   builder.CreateExtractElement(words, i));
    return digest;
}

bool storesTo(const User *user, const Value *pointer)
{
    const auto *store = dyn_cast<StoreInst>(user);
    const auto *itsHint = store ? dyn_cast<CallInst>(store->getPointerOperand()) : nullptr;
    return itsHint && itsHint->isInlineAsm() && itsHint->getArgOperand(0) == pointer;
}

// To use some of a vector's elements, Clang loads it all. To set some, it also stores it back.
unsigned needsOf(const LoadInst &load)
{
    const Value *value = &load;
    while (value->hasOneUse() && isa<InsertElementInst, ShuffleVectorInst>(value->user_back()))
        value = value->user_back();
    if (value != &load && any_of(value->users(), [&](const User *user) {
            return storesTo(user, load.getPointerOperand());
        }))
        return 0;
    bool isPartlyUsed = value != &load || load.getType()->isAggregateType() ||
                        (load.hasOneUse() && isa<ExtractElementInst>(load.user_back()));
    return isPartlyUsed ? HEDDLE_CHECK_NEEDS_SOME : HEDDLE_CHECK_NEEDS_ALL;
}

void announceFlags(Instruction &place, const char *mnemonic, Value *flags)
{
    IRBuilder<> builder(&place);
    auto *type = FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty()}, false);
    builder.CreateCall(
        type, InlineAsm::get(type, std::string(mnemonic) + " zero, $0, 0", "r", true), {flags});
}

bool isBarrier(const Function &callee)
{
    return callee.getName() == "_Z7barrierj" ||
           callee.getName().starts_with("_Z18work_group_barrierj");
}

void announceCall(CallInst &call)
{
    constexpr unsigned copied = HEDDLE_CHECK_READS | HEDDLE_CHECK_NEEDS_SOME;
    if (auto *copy = dyn_cast<MemTransferInst>(&call))
        announce(copy->getRawSourceUse(),
                 {copied, copy->getLength(), copy->getSourceAlign().valueOrOne()});
    if (auto *fill = dyn_cast<MemIntrinsic>(&call))
        announce(fill->getRawDestUse(),
                 {HEDDLE_CHECK_WRITES, fill->getLength(), fill->getDestAlign().valueOrOne()});

    Function *callee = call.getCalledFunction();
    for (unsigned i = 0; callee && i < call.arg_size(); i++) {
        Use &argument = call.getArgOperandUse(i);
        if (call.isByValArgument(i))
            announce(argument, {copied, sizeOf(call, call.getParamByValType(i)), Align()});
        else if (argument->getType()->isPointerTy() && callee->getName().starts_with(PRINTF_WRITER))
            announce(argument, {0, sizeOf(call, call.getType()), Align()});
    }
    if (callee && isBarrier(*callee))
        announceFlags(call, "slti", call.getArgOperand(0));
}

void announceInstruction(Instruction &instruction)
{
    constexpr unsigned update = HEDDLE_CHECK_READS | HEDDLE_CHECK_WRITES | HEDDLE_CHECK_ATOMIC;
    unsigned atomic = instruction.isAtomic() ? HEDDLE_CHECK_ATOMIC : 0;

    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
        announce(load->getOperandUse(0), {HEDDLE_CHECK_READS | atomic | needsOf(*load),
                                          sizeOf(*load, load->getType()), load->getAlign()});
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
        announce(store->getOperandUse(1),
                 {HEDDLE_CHECK_WRITES | atomic, sizeOf(*store, store->getValueOperand()->getType()),
                  store->getAlign(), digestOf(*store)});
    } else if (auto *change = dyn_cast<AtomicRMWInst>(&instruction)) {
        unsigned needs = change->getOperation() == AtomicRMWInst::Xchg ? 0 : HEDDLE_CHECK_NEEDS_ALL;
        announce(change->getOperandUse(0),
                 {update | needs, sizeOf(*change, change->getType()), change->getAlign()});
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        announce(swap->getOperandUse(0),
                 {update | HEDDLE_CHECK_NEEDS_ALL,
                  sizeOf(*swap, swap->getNewValOperand()->getType()), swap->getAlign()});
    } else if (auto *call = dyn_cast<CallInst>(&instruction)) {
        announceCall(*call);
    }
}

// Whether a builtin may be given a tagged pointer, or has a barrier. An image is no such pointer.
bool concernsChecker(const Function &builtin)
{
    auto isPointer = [](const Argument &argument) { return argument.getType()->isPointerTy(); };
    return isBarrier(builtin) || builtin.getName().contains("work_group_") ||
           builtin.getName().contains("_of_warps") ||
           (any_of(builtin.args(), isPointer) && !builtin.getName().contains("ocl_image"));
}

} // namespace

void hint_objects(LLVMModuleRef module, struct kernel_list *kernels)
{
    hide_tags(module);
    for (size_t i = 0; i < kernels->count; i++) {
        kernels->items[i].note.flags |= HEDDLE_KERNEL_HAS_HINTS;
        tagArguments(kernels->items[i]);
    }
    for (Function &function : *unwrap(module)) {
        if (!function.isDeclaration())
            tagPrivateVariables(kernels, function);
    }
    for (GlobalVariable &variable : unwrap(module)->globals())
        tagVariable(kernels, variable);
}

// Builtins have no lines of their own. Once inlined, they have their caller's.
void hint_accesses(LLVMModuleRef module)
{
    if (Function *announcer = unwrap(module)->getFunction(INTRINSIC_PREFIX "announce_order"))
        announceFlags(*announcer->back().getTerminator(), "sltiu", announcer->getArg(0));

    SetVector<Function *> functions;
    for (Function &function : *unwrap(module)) {
        if (!function.isDeclaration() && (function.getSubprogram() || function.hasOptNone()))
            functions.insert(&function);
    }
    for (size_t i = 0; i < functions.size(); i++) {
        // Backwards, so that a load can tell from the hint of a store that it is stored back.
        SmallVector<Instruction *> body(make_pointer_range(instructions(functions[i])));
        for (Instruction *instruction : reverse(body)) {
            announceInstruction(*instruction);
            auto *call = dyn_cast<CallInst>(instruction);
            Function *callee = call ? call->getCalledFunction() : nullptr;
            if (callee && !callee->isDeclaration() && concernsChecker(*callee) &&
                functions.insert(callee)) {
                callee->removeFnAttr(Attribute::NoInline);
                callee->addFnAttr(Attribute::AlwaysInline);
            }
        }
    }
}
