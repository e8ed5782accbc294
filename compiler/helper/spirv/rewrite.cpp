// SPDX-License-Identifier: MIT
// Clang writes SPIR-V that is newer than the validator and the translator of older systems, and
// makes a few mistakes whose meaning is plain. So a module is first rewritten to say the same in
// words that they accept. It has not been validated yet, and only its grammar is known to be right:
// whatever makes no sense is left for the validator to refuse.
extern "C" {
#include "compiler/helper/spirv/spirv.h"
}

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace
{

using Words = std::vector<uint32_t>;
using Id = uint32_t;

constexpr size_t headerWords = 5;
constexpr size_t generatorWord = 2, boundWord = 3;
// In the upper half of the generator's word.
constexpr uint32_t llvmGenerator = 43;

struct Instruction {
    SpvOp opcode;
    // Zero if it has none.
    Id type = 0, result = 0;
    Words operands = {};
    bool isOpenCL = false;

    uint32_t operand(size_t index) const
    {
        return index < operands.size() ? operands[index] : 0;
    }

    bool isImportOf(std::string_view name) const
    {
        return name == reinterpret_cast<const char *>(operands.data());
    }

    void appendTo(Words &words) const
    {
        size_t length = 1 + !!type + !!result + operands.size();
        words.push_back(length << SpvWordCountShift | opcode);
        for (Id id : {type, result}) {
            if (id)
                words.push_back(id);
        }
        words.insert(words.end(), operands.begin(), operands.end());
    }
};

class Rewriter
{
  public:
    explicit Rewriter(Words header) : globals(std::move(header))
    {
    }

    void read(const spv_parsed_instruction_t &parsed)
    {
        const uint32_t *operands = parsed.words + 1 + !!parsed.type_id + !!parsed.result_id;
        definitions[parsed.result_id] = instructions.size();
        instructions.push_back({SpvOp(parsed.opcode), parsed.type_id, parsed.result_id,
                                Words(operands, parsed.words + parsed.num_words),
                                parsed.ext_inst_type == SPV_EXT_INST_TYPE_OPENCL_STD});
    }

    Words write()
    {
        for (Instruction instruction : instructions) {
            if (instruction.opcode == SpvOpNop)
                continue;
            isInFunctions |= instruction.opcode == SpvOpFunction;
            rewrite(instruction);
            if (instruction.opcode == SpvOpExtInstImport && instruction.isImportOf("OpenCL.std"))
                library = instruction.result;
            if (instruction.opcode >= SpvOpTypeBool && instruction.opcode <= SpvOpTypePointer)
                declared.insert(
                    {{instruction.opcode, 0, instruction.operands}, instruction.result});
            instruction.appendTo(isInFunctions ? functions : globals);
        }
        globals.insert(globals.end(), functions.begin(), functions.end());
        return std::move(globals);
    }

  private:
    const Instruction &definitionOf(Id id) const
    {
        static const Instruction none = {SpvOpNop};
        auto found = definitions.find(id);
        return id && found != definitions.end() ? instructions[found->second] : none;
    }

    const Instruction &typeOf(Id value) const
    {
        return definitionOf(definitionOf(value).type);
    }

    // A type or a constant.
    Id declare(SpvOp opcode, Id type, const Words &operands)
    {
        auto [place, isNew] = declared.insert({{opcode, type, operands}, 0});
        if (isNew) {
            place->second = globals[boundWord]++;
            Instruction{opcode, type, place->second, operands}.appendTo(globals);
        }
        return place->second;
    }

    Id integer(uint32_t width)
    {
        return declare(SpvOpTypeInt, 0, {width, 0});
    }

    // Puts an instruction before the one that is being rewritten.
    Id emit(SpvOp opcode, Id type, const Words &operands)
    {
        Id result = globals[boundWord]++;
        Instruction{opcode, type, result, operands}.appendTo(functions);
        return result;
    }

    void rewrite(Instruction &instruction)
    {
        switch (instruction.opcode) {
        case SpvOpConstantNull:
            return spellOutZero(instruction);
        case SpvOpPtrEqual:
        case SpvOpPtrNotEqual:
            return compareAddresses(instruction);
        case SpvOpAtomicCompareExchangeWeak:
            // They are the same, and Clang writes the weak one in versions that no longer have it.
            instruction.opcode = SpvOpAtomicCompareExchange;
            return;
        case SpvOpName:
            return disguiseHelper(instruction, 1);
        case SpvOpDecorate:
            if (instruction.operand(1) == SpvDecorationLinkageAttributes)
                disguiseHelper(instruction, 2);
            return;
        case SpvOpPtrDiff:
            return subtractAddresses(instruction);
        case SpvOpIAddCarry:
        case SpvOpISubBorrow:
        case SpvOpUMulExtended:
        case SpvOpSMulExtended:
            return computeHalves(instruction);
        case SpvOpAny:
        case SpvOpAll:
            return testSigns(instruction);
        case SpvOpAtomicLoad:
            return strengthenLoad(instruction);
        case SpvOpUConvert:
        case SpvOpSConvert:
        case SpvOpFConvert:
            if (definitionOf(instruction.operands[0]).type == instruction.type)
                instruction.opcode = SpvOpCopyObject;
            return;
        case SpvOpGroupAsyncCopy:
            pointAtElement(instruction.operands[1]);
            pointAtElement(instruction.operands[2]);
            widen(instruction.operands[3]);
            return widen(instruction.operands[4]);
        case SpvOpConstantComposite:
        case SpvOpSpecConstantComposite:
            return castMembers(instruction);
        case SpvOpVariable:
            return castInitialiser(instruction);
        case SpvOpSpecConstantOp:
            return offsetByBytes(instruction);
        case SpvOpExtInst:
            if (instruction.isOpenCL && instruction.operand(1) == OpenCLLIB::Printf &&
                instruction.operands.size() > 2)
                pointAtElement(instruction.operands[2]);
            return;
        default:
            return;
        }
    }

    void spellOutZero(Instruction &constant) const
    {
        const Instruction &type = definitionOf(constant.type);
        if (type.opcode == SpvOpTypeBool) {
            constant.opcode = SpvOpConstantFalse;
        } else if (type.opcode == SpvOpTypeInt || type.opcode == SpvOpTypeFloat) {
            constant.opcode = SpvOpConstant;
            constant.operands.assign(std::min((type.operand(0) + 31) / 32, 4U), 0);
        }
    }

    // The translator would turn this function back into LLVM's intrinsic, and misspell that.
    static void disguiseHelper(Instruction &naming, size_t operand)
    {
        char *name = reinterpret_cast<char *>(&naming.operands[operand]);
        if (std::string_view(name).rfind("spirv.llvm_memset", 0) == 0)
            name[std::string_view("spirv").size()] = '_';
    }

    void compareAddresses(Instruction &comparison)
    {
        comparison.opcode = comparison.opcode == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual;
        for (Id &pointer : comparison.operands)
            pointer = emit(SpvOpConvertPtrToU, integer(64), {pointer});
    }

    void subtractAddresses(Instruction &difference)
    {
        Id first = difference.operands[0], size = integer(64);
        Id next = emit(SpvOpPtrAccessChain, definitionOf(first).type,
                       {first, declare(SpvOpConstant, size, {1, 0})});
        auto distance = [&](Id to, Id from) {
            return emit(
                SpvOpISub, size,
                {emit(SpvOpConvertPtrToU, size, {to}), emit(SpvOpConvertPtrToU, size, {from})});
        };
        Id count =
            emit(SpvOpSDiv, size, {distance(first, difference.operands[1]), distance(next, first)});
        difference.opcode = difference.type == size ? SpvOpCopyObject : SpvOpSConvert;
        difference.operands = {count};
    }

    // Booleans of the same shape as a type of integers.
    Id booleansFor(Id type)
    {
        Id boolean = declare(SpvOpTypeBool, 0, {});
        const Instruction &shape = definitionOf(type);
        return shape.opcode == SpvOpTypeVector
                   ? declare(SpvOpTypeVector, 0, {boolean, shape.operand(1)})
                   : boolean;
    }

    Id zeroOf(Id type)
    {
        Instruction zero = {SpvOpConstantNull, type};
        spellOutZero(zero);
        return declare(zero.opcode, type, zero.operands);
    }

    // One if a is below b, and otherwise zero.
    Id below(Id type, Id a, Id b)
    {
        Id zero = zeroOf(type), one = emit(SpvOpSNegate, type, {emit(SpvOpNot, type, {zero})});
        return emit(SpvOpSelect, type,
                    {emit(SpvOpULessThan, booleansFor(type), {a, b}), one, zero});
    }

    void computeHalves(Instruction &operation)
    {
        Id a = operation.operands[0], b = operation.operands[1], type = definitionOf(a).type;
        Id low, high;
        if (operation.opcode == SpvOpIAddCarry) {
            low = emit(SpvOpIAdd, type, {a, b});
            high = below(type, low, a);
        } else if (operation.opcode == SpvOpISubBorrow) {
            low = emit(SpvOpISub, type, {a, b});
            high = below(type, a, b);
        } else if (library) {
            bool isSigned = operation.opcode == SpvOpSMulExtended;
            low = emit(SpvOpIMul, type, {a, b});
            high = emit(SpvOpExtInst, type,
                        {library, isSigned ? OpenCLLIB::SMul_hi : OpenCLLIB::UMul_hi, a, b});
        } else {
            return;
        }
        Id half = emit(SpvOpCompositeInsert, operation.type,
                       {low, declare(SpvOpUndef, operation.type, {}), 0});
        operation.opcode = SpvOpCompositeInsert;
        operation.operands = {high, half, 1};
    }

    // Clang passes the integers of any() and all() as they are, though only their signs count.
    void testSigns(Instruction &test)
    {
        Id value = test.operands[0], type = definitionOf(value).type;
        const Instruction &shape = definitionOf(type);
        if (shape.opcode == SpvOpTypeInt) {
            test.opcode = SpvOpSLessThan;
            test.operands = {value, zeroOf(type)};
        } else if (shape.opcode == SpvOpTypeVector &&
                   definitionOf(shape.operand(0)).opcode == SpvOpTypeInt) {
            test.operands = {emit(SpvOpSLessThan, booleansFor(type), {value, zeroOf(type)})};
        }
    }

    void widen(Id &size)
    {
        if (typeOf(size).opcode == SpvOpTypeInt && typeOf(size).operand(0) != 64)
            size = emit(SpvOpUConvert, integer(64), {size});
    }

    // Clang's own pointers have no types, and in initialisers it gets them wrong.
    void castPointer(Id &constant, Id type)
    {
        if (definitionOf(type).opcode == SpvOpTypePointer &&
            typeOf(constant).opcode == SpvOpTypePointer && definitionOf(constant).type != type)
            constant = declare(SpvOpSpecConstantOp, type, {SpvOpBitcast, constant});
    }

    void castMembers(Instruction &composite)
    {
        const Instruction &type = definitionOf(composite.type);
        for (size_t i = 0; i < composite.operands.size(); i++)
            castPointer(composite.operands[i],
                        type.operand(type.opcode == SpvOpTypeStruct ? i : 0));
    }

    void castInitialiser(Instruction &variable)
    {
        if (!isInFunctions && variable.operands.size() > 1)
            castPointer(variable.operands[1], definitionOf(variable.type).operand(1));
    }

    // For &array[2] in a constant, Clang indexes the variable as if it were an array of bytes.
    void offsetByBytes(Instruction &chain)
    {
        if ((chain.operand(0) != SpvOpInBoundsPtrAccessChain &&
             chain.operand(0) != SpvOpPtrAccessChain) ||
            chain.operands.size() != 4 ||
            definitionOf(chain.operand(2)).opcode != SpvOpConstantNull)
            return;
        const Instruction &element = definitionOf(definitionOf(chain.type).operand(1));
        const Instruction &object = definitionOf(typeOf(chain.operand(1)).operand(1));
        bool isMember =
            object.opcode == SpvOpTypeStruct && typeOf(chain.operand(3)).operand(0) == 32;
        if (element.opcode != SpvOpTypeInt || element.operand(0) != 8 || isMember)
            return;
        castPointer(chain.operands[1], chain.type);
        chain.operands.erase(chain.operands.begin() + 2);
    }

    // Where C passes an array's first element, Clang may point at the whole array.
    void pointAtElement(Id &pointer)
    {
        const Instruction &type = typeOf(pointer);
        Id element = type.operand(1);
        // A type is defined after its element, unless the module is wrong.
        while (definitionOf(element).opcode == SpvOpTypeArray &&
               definitions[definitionOf(element).operand(0)] < definitions[element])
            element = definitionOf(element).operand(0);
        if (type.opcode == SpvOpTypePointer && element != type.operand(1))
            pointer = emit(SpvOpBitcast, declare(SpvOpTypePointer, 0, {type.operand(0), element}),
                           {pointer});
    }

    // Clang mixes up the order and the scope of an atomic load. The strongest are never wrong.
    void strengthenLoad(Instruction &load)
    {
        if (globals[generatorWord] >> 16 != llvmGenerator)
            return;
        load.operands[1] = declare(SpvOpConstant, integer(32), {SpvScopeCrossDevice});
        load.operands[2] =
            declare(SpvOpConstant, integer(32), {SpvMemorySemanticsSequentiallyConsistentMask});
    }

    std::vector<Instruction> instructions;
    std::unordered_map<Id, size_t> definitions;
    std::map<std::tuple<SpvOp, Id, Words>, Id> declared;
    // The output, in two parts, since new types and constants go before the first function.
    Words globals, functions;
    bool isInFunctions = false;
    Id library = 0;
};

} // namespace

void spirv_rewrite(const uint32_t *words, size_t count, struct buffer *result)
{
    Rewriter rewriter(Words(words, words + headerWords));
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spvBinaryParse(
        context, &rewriter, words, count, nullptr,
        [](void *rewriter, const spv_parsed_instruction_t *parsed) {
            static_cast<Rewriter *>(rewriter)->read(*parsed);
            return SPV_SUCCESS;
        },
        nullptr);
    spvContextDestroy(context);
    Words rewritten = rewriter.write();
    buffer_append(result, rewritten.data(), rewritten.size() * sizeof(uint32_t));
}
