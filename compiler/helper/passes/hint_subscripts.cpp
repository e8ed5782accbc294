// SPDX-License-Identifier: MIT
// A subscript can overrun a vector, a row or a member and still stay within the whole object,
// where no tag would show it. So the checker is given the index and the length.
#include "compiler/helper/passes/hints.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

bool isSurelyBelow(const Value *index, uint64_t length)
{
    const auto *constant = dyn_cast<ConstantInt>(index);
    return constant && constant->getValue().ult(length);
}

Value *hintSubscript(Instruction &place, Value *pointer, unsigned flags, Type *accessed,
                     Value *index, uint64_t length)
{
    IRBuilder<> builder(&place);
    uint64_t size = place.getDataLayout().getTypeStoreSize(accessed);
    uint64_t access =
        HEDDLE_CHECK_ACCESS(flags, 0, std::min<uint64_t>(size, HEDDLE_CHECK_MAX_SIZE));
    return callChecker(builder, HEDDLE_CALL_SUBSCRIPT,
                       {pointer, builder.getInt64(access),
                        builder.CreateSExtOrTrunc(index, builder.getInt64Ty()),
                        builder.getInt64(length)});
}

// Vectors, which Clang subscripts as values.

uint64_t lengthOf(const Value *vector)
{
    return cast<FixedVectorType>(vector->getType())->getNumElements();
}

Value *isInside(IRBuilder<> &builder, Value *index, uint64_t length)
{
    return builder.CreateICmpULT(index, ConstantInt::get(index->getType(), length));
}

Value *clamp(IRBuilder<> &builder, Value *index, uint64_t length)
{
    return builder.CreateSelect(isInside(builder, index, length), index,
                                Constant::getNullValue(index->getType()));
}

// Only the element is read, since other work-items may be writing the rest.
void hintLoad(LoadInst &load, ExtractElementInst &read)
{
    Value *index = read.getIndexOperand();
    IRBuilder<> builder(&read);
    Value *start = hintSubscript(read, load.getPointerOperand(), HEDDLE_CHECK_READS, read.getType(),
                                 index, lengthOf(&load));
    Value *place = builder.CreateGEP(
        read.getType(), start,
        builder.CreateZExt(clamp(builder, index, lengthOf(&load)), builder.getInt64Ty()));
    Align alignment =
        commonAlignment(load.getAlign(), read.getDataLayout().getTypeStoreSize(read.getType()));
    read.replaceAllUsesWith(
        builder.CreateAlignedLoad(read.getType(), place, alignment, load.isVolatile()));
    read.eraseFromParent();
    load.eraseFromParent();
}

void hintRead(ExtractElementInst &read)
{
    Value *vector = read.getVectorOperand(), *index = read.getIndexOperand();
    uint64_t length = lengthOf(vector);
    if (isSurelyBelow(index, length))
        return;
    if (auto *load = dyn_cast<LoadInst>(vector); load && load->hasOneUse()) {
        hintLoad(*load, read);
        return;
    }
    // The pointer only names the variable.
    while (auto *swizzle = dyn_cast<ShuffleVectorInst>(vector))
        vector = swizzle->getOperand(0);
    Value *pointer = getLoadStorePointerOperand(vector);
    IRBuilder<> builder(read.getNextNode());
    builder.SetCurrentDebugLocation(read.getDebugLoc());
    hintSubscript(read, pointer ? pointer : builder.getInt64(0), HEDDLE_CHECK_READS, read.getType(),
                  index, length);
    auto *result = builder.Insert(SelectInst::Create(isInside(builder, index, length), &read,
                                                     Constant::getNullValue(read.getType())));
    read.replaceUsesWithIf(result, [&](Use &use) { return use.getUser() != result; });
}

// Clang loads the vector, changes it and stores it. The three stay together, for a later pass.
void hintWrite(InsertElementInst &write)
{
    Value *index = write.getOperand(2);
    uint64_t length = lengthOf(&write);
    auto *load = dyn_cast_or_null<LoadInst>(write.getPrevNode());
    auto *store = dyn_cast<StoreInst>(write.getNextNode());
    if (!load || !store || load != write.getOperand(0) ||
        load->getPointerOperand() != store->getPointerOperand() || isSurelyBelow(index, length))
        return;
    IRBuilder<> builder(load);
    Value *start = hintSubscript(*load, load->getPointerOperand(), HEDDLE_CHECK_WRITES,
                                 write.getType()->getScalarType(), index, length);
    write.setOperand(2, clamp(builder, index, length));
    load->setOperand(0, start);
    store->setOperand(1, start);
}

// Arrays.

// How an element or a part of it is accessed. Only to take its address is no access.
unsigned accessesThrough(const Value &pointer)
{
    unsigned flags = 0;
    for (const Use &use : pointer.uses()) {
        const User *user = use.getUser();
        const auto *part = dyn_cast<GetElementPtrInst>(user);
        if (part && part->getNumIndices() > 1 && isSurelyBelow(part->getOperand(1), 1))
            flags |= accessesThrough(*part);
        else if (isa<LoadInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1))
            flags |= HEDDLE_CHECK_READS;
        else if (isa<MemIntrinsic>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1))
            flags |= HEDDLE_CHECK_WRITES;
    }
    return flags;
}

// In a buffer, a structure's last member may stand for an array of any length.
bool mayBeFlexible(const Value *array)
{
    const auto *member = dyn_cast<GEPOperator>(array);
    auto *structure = member ? dyn_cast<StructType>(member->getSourceElementType()) : nullptr;
    if (!structure || member->getNumIndices() != 2 || isPrivate(array) ||
        isa<GlobalVariable>(objectOf(array)))
        return false;
    // Clang may add bytes of padding as one more member.
    unsigned next = cast<ConstantInt>(member->getOperand(2))->getZExtValue() + 1;
    return next == structure->getNumElements() ||
           (next + 1 == structure->getNumElements() && structure->elements().back()->isArrayTy() &&
            structure->elements().back()->getArrayElementType()->isIntegerTy(8));
}

void hintElement(GetElementPtrInst &element)
{
    Type *whole = element.getSourceElementType();
    if (!whole->isArrayTy() || element.getNumIndices() != 2 ||
        !isSurelyBelow(element.getOperand(1), 1))
        return;
    uint64_t length = whole->getArrayNumElements();
    Value *start = element.getPointerOperand(), *index = element.getOperand(2);
    const auto *variable = dyn_cast<AllocaInst>(start);
    unsigned flags = accessesThrough(element);
    if (!flags || !length || isSurelyBelow(index, length) || mayBeFlexible(start) ||
        (variable && variable->getAllocatedType() == whole))
        return;
    auto *checked = cast<Instruction>(hintSubscript(*element.getNextNode(), &element, flags,
                                                    element.getResultElementType(), index, length));
    checked->setDebugLoc(element.getDebugLoc());
    element.replaceUsesWithIf(checked, [&](Use &use) { return use.getUser() != checked; });
}

// Only as Clang wrote them: SPIR-V may have been optimised, and then means less by an index.
void hintFunction(Function &function)
{
    DISubprogram *description = function.getSubprogram();
    if (function.isDeclaration() || !description ||
        description->getUnit()->getEmissionKind() != DICompileUnit::FullDebug)
        return;
    for (Instruction *instruction :
         SmallVector<Instruction *>(make_pointer_range(instructions(function)))) {
        if (auto *read = dyn_cast<ExtractElementInst>(instruction))
            hintRead(*read);
        else if (auto *write = dyn_cast<InsertElementInst>(instruction))
            hintWrite(*write);
        else if (auto *element = dyn_cast<GetElementPtrInst>(instruction))
            hintElement(*element);
    }
}

} // namespace

void hint_subscripts(LLVMModuleRef module)
{
    for (Function &function : *unwrap(module))
        hintFunction(function);
}
