// SPDX-License-Identifier: MIT
// SPIR numbers the constant and generic spaces otherwise. A value cannot change its type, so the
// module is copied.
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

extern "C" {
#include "compiler/helper/ir.h"
#include "compiler/helper/spirv/spirv.h"
}

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace
{

constexpr unsigned spirConstant = 2;
constexpr unsigned spirGeneric = 4;

unsigned ourSpace(unsigned space)
{
    return space == spirConstant ? SPACE_CONSTANT : space == spirGeneric ? SPACE_PRIVATE : space;
}

// Translators after the 15th give images and their kin types of their own, not pointers.
unsigned spaceOfHandle(StringRef name)
{
    if (name == "spirv.Sampler")
        return SPACE_CONSTANT;
    return name.ends_with("Image") || name == "spirv.Pipe" ? SPACE_GLOBAL : SPACE_PRIVATE;
}

class Copier final : public ValueMapTypeRemapper, public ValueMaterializer
{
  public:
    explicit Copier(Module &copy) : copy(copy)
    {
    }

    void declare(Function &function)
    {
        copies[&function] =
            Function::Create(cast<FunctionType>(remapType(function.getFunctionType())),
                             function.getLinkage(), function.getName(), copy);
    }

    void declare(GlobalVariable &variable)
    {
        bool isConstant = variable.isConstant() || variable.getAddressSpace() == spirConstant;
        auto *twin =
            new GlobalVariable(copy, remapType(variable.getValueType()), isConstant,
                               variable.getLinkage(), nullptr, variable.getName(), nullptr,
                               GlobalValue::NotThreadLocal, ourSpace(variable.getAddressSpace()));
        twin->setAlignment(variable.getAlign());
        twin->setDSOLocal(true);
        twin->copyMetadata(&variable, 0);
        copies[&variable] = twin;
    }

    void define(GlobalVariable &variable)
    {
        if (variable.hasInitializer())
            cast<GlobalVariable>(copies[&variable])->setInitializer(map(variable.getInitializer()));
    }

    void define(Function &function)
    {
        auto *twin = cast<Function>(copies[&function]);
        if (function.isDeclaration())
            return;
        for (auto [from, to] : zip(function.args(), twin->args()))
            copies[&from] = &to;
        SmallVector<ReturnInst *> returns;
        CloneFunctionInto(twin, &function, copies, CloneFunctionChangeType::DifferentModule,
                          returns, "", nullptr, this, this);
        remapAttributes(*twin);
    }

  private:
    Constant *map(Constant *constant)
    {
        return MapValue(constant, copies, RF_None, this, this);
    }

    void remapAttributes(Function &function)
    {
        AttributeList list = function.getAttributes();
        for (unsigned index : list.indexes()) {
            for (Attribute::AttrKind kind : {Attribute::ByVal, Attribute::StructRet}) {
                if (Type *type = list.getAttributeAtIndex(index, kind).getValueAsType())
                    list = list.replaceAttributeTypeAtIndex(copy.getContext(), index, kind,
                                                            remapType(type));
            }
        }
        function.setAttributes(list);
    }

    // What cast between the private and the generic space now casts nothing.
    Value *materialize(Value *value) override
    {
        auto *expression = dyn_cast<ConstantExpr>(value);
        if (!expression || expression->getOpcode() != Instruction::AddrSpaceCast)
            return nullptr;
        return ConstantExpr::getPointerCast(map(expression->getOperand(0)),
                                            remapType(expression->getType()));
    }

    Type *remapType(Type *type) override
    {
        LLVMContext &context = type->getContext();
        if (type->isPointerTy())
            return PointerType::get(context, ourSpace(type->getPointerAddressSpace()));
        if (type->isTargetExtTy())
            return PointerType::get(context, spaceOfHandle(type->getTargetExtName()));

        SmallVector<Type *> parts;
        for (Type *part : type->subtypes())
            parts.push_back(remapType(part));
        if (equal(parts, type->subtypes()))
            return type;
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        if (auto *record = dyn_cast<StructType>(type))
            return StructType::get(context, parts, record->isPacked());
        if (auto *vector = dyn_cast<VectorType>(type))
            return VectorType::get(parts[0], vector->getElementCount());
        return ArrayType::get(parts[0], type->getArrayNumElements());
    }

    Module &copy;
    ValueToValueMapTy copies;
};

void dropEmptyCasts(Function &function)
{
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        if (isa<AddrSpaceCastInst>(instruction) &&
            instruction.getType() == instruction.getOperand(0)->getType()) {
            instruction.replaceAllUsesWith(instruction.getOperand(0));
            instruction.eraseFromParent();
        }
    }
}

// An intrinsic's name spells its types.
void renameIntrinsics(Module &module)
{
    SmallVector<std::pair<Function *, Intrinsic::ID>> intrinsics;
    for (Function &function : module) {
        if (function.getIntrinsicID() != Intrinsic::not_intrinsic)
            intrinsics.emplace_back(&function, function.getIntrinsicID());
    }
    for (auto [function, id] : intrinsics)
        function->setName("");
    for (auto [function, id] : intrinsics) {
        SmallVector<Type *> types;
        if (!Intrinsic::getIntrinsicSignature(id, function->getFunctionType(), types))
            continue;
        function->replaceAllUsesWith(Intrinsic::getOrInsertDeclaration(&module, id, types));
        function->eraseFromParent();
    }
}

} // namespace

LLVMModuleRef spirv_renumber_spaces(LLVMModuleRef spir)
{
    Module &original = *unwrap(spir);
    auto *module = new Module("SPIR-V", original.getContext());
    Copier copier(*module);

    for (Function &function : original)
        copier.declare(function);
    for (GlobalVariable &variable : original.globals())
        copier.declare(variable);
    for (GlobalVariable &variable : original.globals())
        copier.define(variable);
    for (Function &function : original)
        copier.define(function);
    for (Function &function : *module)
        dropEmptyCasts(function);
    renameIntrinsics(*module);
    if (!module->debug_compile_units().empty()) {
        module->addModuleFlag(Module::Max, "Dwarf Version", 5);
        module->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    }
    return wrap(module);
}
