// SPDX-License-Identifier: MIT
// Work-items that write the same value do not race, so the checker is shown each value that goes
// to memory which they may share. It compares bytes, and must be told which are only padding.
//
// A structure is copied as bytes, by a call that names no type. The type is then that of either
// pointer, if the function shows one. If not, a byte counts as padding when it is in any structure
// of that size. This may hide a race, but never invents one.
#include "compiler/helper/passes/hints.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

constexpr unsigned patternSize = 4;

const DIType *withoutAliases(const DIType *type)
{
    for (const DIDerivedType *alias; (alias = dyn_cast_or_null<DIDerivedType>(type)) &&
                                     alias->getTag() != dwarf::DW_TAG_pointer_type;)
        type = alias->getBaseType();
    return type;
}

uint64_t sizeOf(const DIType *type)
{
    type = withoutAliases(type);
    return type ? type->getSizeInBits() / 8 : 0;
}

void mark(BitVector &padding, uint64_t start, uint64_t end)
{
    end = std::min<uint64_t>(end, padding.size());
    if (start < end)
        padding.set(start, end);
}

// Each of these two marks the padding of an object at an offset.
void markPadding(BitVector &padding, const DIType *type, uint64_t offset)
{
    const auto *whole = dyn_cast_or_null<DICompositeType>(withoutAliases(type));
    if (!whole || whole->getTag() == dwarf::DW_TAG_enumeration_type)
        return;
    uint64_t used = 0, size = sizeOf(whole);
    if (whole->getTag() == dwarf::DW_TAG_array_type) {
        // A vector of three has room for four.
        const auto *range = dyn_cast<DISubrange>(whole->getElements()[0]);
        const auto *count = range ? dyn_cast_if_present<ConstantInt *>(range->getCount()) : nullptr;
        uint64_t step = sizeOf(whole->getBaseType());
        uint64_t end = whole->isVector() && count ? count->getZExtValue() * step : size;
        for (; step && used < end; used += step)
            markPadding(padding, whole->getBaseType(), offset + used);
    }
    for (const DINode *element : whole->getElements()) {
        const auto *member = dyn_cast<DIDerivedType>(element);
        if (!member)
            continue;
        uint64_t start = member->getOffsetInBits() / 8;
        mark(padding, offset + used, offset + start);
        markPadding(padding, member, offset + start);
        used = start + sizeOf(member);
        // Any member of a union may be the one in use.
        if (whole->getTag() == dwarf::DW_TAG_union_type)
            mark(padding, offset + used, offset + size);
    }
    mark(padding, offset + used, offset + size);
}

void markPadding(BitVector &padding, Type *type, uint64_t offset, const DataLayout &layout)
{
    uint64_t used = type->isAggregateType() ? 0 : layout.getTypeStoreSize(type).getFixedValue();
    if (auto *structure = dyn_cast<StructType>(type)) {
        for (unsigned i = 0; i < structure->getNumElements(); i++) {
            uint64_t start = layout.getStructLayout(structure)->getElementOffset(i);
            mark(padding, offset + used, offset + start);
            markPadding(padding, structure->getElementType(i), offset + start, layout);
            used = start + layout.getTypeAllocSize(structure->getElementType(i));
        }
    } else if (auto *array = dyn_cast<ArrayType>(type)) {
        for (uint64_t i = 0; i < array->getNumElements(); i++) {
            markPadding(padding, array->getElementType(), offset + used, layout);
            used += layout.getTypeAllocSize(array->getElementType());
        }
    }
    mark(padding, offset + used, offset + layout.getTypeAllocSize(type));
}

// Clang stores a vector of three as one of four, whose last element is undefined.
BitVector paddingOfValue(Value *value, const DataLayout &layout)
{
    BitVector padding(layout.getTypeStoreSize(value->getType()));
    markPadding(padding, value->getType(), 0, layout);
    auto *vector = dyn_cast<FixedVectorType>(value->getType());
    if (vector && vector->getNumElements() == 4 &&
        isa_and_nonnull<UndefValue>(findScalarElement(value, 3)))
        mark(padding, padding.size() / 4 * 3, padding.size());
    return padding;
}

Type *pointeeOf(const Value *pointer)
{
    pointer = withoutHints(pointer);
    if (const auto *element = dyn_cast<GEPOperator>(pointer))
        return element->getResultElementType();
    if (const auto *variable = dyn_cast<AllocaInst>(pointer))
        return variable->getAllocatedType();
    if (const auto *variable = dyn_cast<GlobalVariable>(pointer))
        return variable->getValueType();
    const auto *parameter = dyn_cast<Argument>(pointer);
    return parameter ? parameter->getParamByValType() : nullptr;
}

// Clang names a type "struct.NAME" or "union.NAME", perhaps with a number after that.
StringRef sourceNameOf(const StructType &type)
{
    return type.hasName() ? type.getName().split('.').second.split('.').first : "";
}

} // namespace

ValueDescriber::ValueDescriber(Module &module) : module(module)
{
    DebugInfoFinder finder;
    finder.processModule(module);
    for (const DIType *type : finder.types()) {
        const DIType *plain = withoutAliases(type);
        if (plain && (type == plain || type->getTag() == dwarf::DW_TAG_typedef) &&
            is_contained({dwarf::DW_TAG_structure_type, dwarf::DW_TAG_union_type}, plain->getTag()))
            sourceTypes[sizeOf(type)].push_back(type);
    }
    for (StructType *type : module.getIdentifiedStructTypes()) {
        if (type->isSized())
            irTypes[module.getDataLayout().getTypeAllocSize(type)].push_back(type);
    }
}

// The source's types come first, since the IR's have some padding as members, and no unions.
BitVector ValueDescriber::paddingOf(const MemTransferInst &copy, uint64_t size) const
{
    const DataLayout &layout = module.getDataLayout();
    Type *shown = nullptr;
    for (const Value *pointer : {copy.getRawSource(), copy.getRawDest()}) {
        Type *type = pointeeOf(pointer);
        if (type && type->isSized() && layout.getTypeAllocSize(type) == size)
            shown = type;
    }
    BitVector padding(size);
    SmallVector<const DIType *> candidates = sourceTypes.lookup(size);
    if (auto *structure = dyn_cast_or_null<StructType>(shown)) {
        auto isNamesake = [&](const DIType *type) {
            return !type->getName().empty() && type->getName() == sourceNameOf(*structure);
        };
        if (any_of(candidates, isNamesake))
            erase_if(candidates, std::not_fn(isNamesake));
    }
    for (const DIType *type : candidates)
        markPadding(padding, type, 0);
    if (shown) {
        markPadding(padding, shown, 0, layout);
    } else if (candidates.empty()) {
        for (Type *type : irTypes.lookup(size))
            markPadding(padding, type, 0, layout);
    }
    return padding;
}

Value *ValueDescriber::bitmapOf(const BitVector &padding)
{
    if (padding.none())
        return ConstantInt::get(Type::getInt64Ty(module.getContext()), 0);
    SmallVector<uint8_t> bytes(divideCeil(padding.size(), 8));
    for (unsigned i : padding.set_bits())
        bytes[i / 8] |= 1 << i % 8;
    Constant *contents = ConstantDataArray::get(module.getContext(), bytes);
    GlobalVariable *&bitmap = bitmaps[contents];
    if (!bitmap)
        bitmap = new GlobalVariable(module, contents->getType(), true, GlobalValue::PrivateLinkage,
                                    contents, "padding", nullptr, GlobalValue::NotThreadLocal,
                                    SPACE_CONSTANT);
    return bitmap;
}

WrittenValue ValueDescriber::describe(StoreInst &store)
{
    Value *value = store.getValueOperand();
    Type *type = value->getType();
    if (isPrivate(store.getPointerOperand()) ||
        module.getDataLayout().getTypeStoreSize(type) > HEDDLE_CHECK_MAX_SIZE)
        return {};
    IRBuilder<> builder(&store);
    BitVector padding = paddingOfValue(value, module.getDataLayout());
    unsigned bits = type->getPrimitiveSizeInBits();
    if (bits && padding.size() <= patternSize && padding.none())
        return {builder.CreateBitCast(builder.CreateFreeze(value), builder.getIntNTy(bits))};

    AllocaInst *&spill = spills[{store.getFunction(), type}];
    BasicBlock &start = store.getFunction()->getEntryBlock();
    if (!spill)
        spill = IRBuilder<>(&start, start.begin()).CreateAlloca(type);
    builder.CreateStore(value, spill);
    return {nullptr, spill, bitmapOf(padding)};
}

WrittenValue ValueDescriber::describe(MemIntrinsic &operation)
{
    if (isPrivate(operation.getRawDest()))
        return {};
    if (auto *fill = dyn_cast<MemSetInst>(&operation)) {
        IRBuilder<> builder(fill);
        return {builder.CreateMul(builder.CreateZExt(fill->getValue(), builder.getInt32Ty()),
                                  builder.getInt32(0x01010101))};
    }
    auto &copy = cast<MemTransferInst>(operation);
    auto *size = dyn_cast<ConstantInt>(copy.getLength());
    bool hasType = size && size->getZExtValue() <= HEDDLE_CHECK_MAX_SIZE;
    return {nullptr, copy.getRawSource(),
            bitmapOf(hasType ? paddingOf(copy, size->getZExtValue()) : BitVector())};
}
