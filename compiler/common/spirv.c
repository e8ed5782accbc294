// SPDX-License-Identifier: MIT
/* The little of SPIR-V that is read outside the helper. */
#include "compiler/compiler.h"

#include <limits.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#define HEADER_WORDS 5

bool spirv_is_recognised(struct compiler_blob file)
{
    return file.size >= sizeof(SpvMagicNumber) &&
           memcmp(file.data, &SpvMagicNumber, sizeof(SpvMagicNumber)) == 0;
}

struct module {
    uint32_t *words;
    size_t count;
};

static SpvOp opcode_of(const uint32_t *instruction)
{
    return *instruction & SpvOpCodeMask;
}

static uint32_t length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

/* The instruction after another, or with NULL the first. NULL at the end. */
static uint32_t *next_instruction(struct module module, const uint32_t *previous)
{
    size_t at = previous ? previous - module.words + length_of(previous) : HEADER_WORDS;

    return at < module.count ? &module.words[at] : NULL;
}

/* In bytes. OpenCL gives a boolean one. */
static size_t size_of_type(struct module module, uint32_t type)
{
    for (const uint32_t *at = NULL; (at = next_instruction(module, at));) {
        if ((opcode_of(at) == SpvOpTypeInt || opcode_of(at) == SpvOpTypeFloat) && at[1] == type)
            return at[2] / CHAR_BIT;
    }
    return 1;
}

static bool has_spec_id(struct module module, uint32_t target, uint32_t id)
{
    for (const uint32_t *at = NULL; (at = next_instruction(module, at));) {
        if (opcode_of(at) == SpvOpDecorate && at[1] == target && at[2] == SpvDecorationSpecId)
            return at[3] == id;
    }
    return false;
}

static void set_default(uint32_t *constant, struct compiler_blob value)
{
    if (opcode_of(constant) == SpvOpSpecConstant) {
        memset(constant + 3, 0, (length_of(constant) - 3) * sizeof(*constant));
        memcpy(constant + 3, value.data, value.size);
    } else {
        *constant &= ~SpvOpCodeMask;
        *constant |= *(const char *)value.data ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    }
}

enum specialisation spirv_specialise(uint32_t *words, size_t count, uint32_t id,
                                     struct compiler_blob value)
{
    struct module module = {words, count};
    enum specialisation result = NO_SUCH_CONSTANT;

    for (uint32_t *at = NULL; (at = next_instruction(module, at));) {
        if (opcode_of(at) < SpvOpSpecConstantTrue || opcode_of(at) > SpvOpSpecConstant ||
            !has_spec_id(module, at[2], id))
            continue;
        if (value.size != size_of_type(module, at[1]))
            return CONSTANT_HAS_OTHER_SIZE;
        set_default(at, value);
        result = SPECIALISED;
    }
    return result;
}
