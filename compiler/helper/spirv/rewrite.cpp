// SPDX-License-Identifier: MIT
// Clang writes SPIR-V that is newer than the validator and the translator of older systems. So a
// module is first rewritten to say the same in older words. It has not been validated yet, and only
// its grammar is known to be right: whatever makes no sense is left for the validator to refuse.
extern "C" {
#include "compiler/helper/spirv/spirv.h"
}

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

namespace
{

using Words = std::vector<uint32_t>;
using Id = uint32_t;

constexpr size_t headerWords = 5;
constexpr size_t boundWord = 3;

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
            isInFunctions |= instruction.opcode == SpvOpFunction;
            rewrite(instruction);
            if (instruction.opcode == SpvOpTypeInt || instruction.opcode == SpvOpTypePointer)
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
        case SpvOpExtInst:
            if (instruction.isOpenCL && instruction.operand(1) == OpenCLLIB::Printf)
                pointAtFirstLetter(instruction);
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

    void compareAddresses(Instruction &comparison)
    {
        comparison.opcode = comparison.opcode == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual;
        for (Id &pointer : comparison.operands)
            pointer = emit(SpvOpConvertPtrToU, integer(64), {pointer});
    }

    // The format may be a pointer to the whole array.
    void pointAtFirstLetter(Instruction &call)
    {
        const Instruction &type = typeOf(call.operand(2));
        if (type.opcode == SpvOpTypePointer && definitionOf(type.operand(1)).opcode != SpvOpTypeInt)
            call.operands[2] =
                emit(SpvOpBitcast, declare(SpvOpTypePointer, 0, {type.operand(0), integer(8)}),
                     {call.operand(2)});
    }

    std::vector<Instruction> instructions;
    std::unordered_map<Id, size_t> definitions;
    std::map<std::tuple<SpvOp, Id, Words>, Id> declared;
    // The output, in two parts, since new types and constants go before the first function.
    Words globals, functions;
    bool isInFunctions = false;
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
