/* SPDX-License-Identifier: MIT */
#include "qemu-device/isa/disassemble.h"

#include "qemu-device/isa/decode.h"
#include "uapi/heddle_isa.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const integer_names[ISA_REGISTERS] = {
    "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

static const char *const float_names[ISA_REGISTERS] = {
    "ft0", "ft1", "ft2", "ft3", "ft4",  "ft5",  "ft6", "ft7", "fs0",  "fs1", "fa0",
    "fa1", "fa2", "fa3", "fa4", "fa5",  "fa6",  "fa7", "fs2", "fs3",  "fs4", "fs5",
    "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

__attribute__((format(printf, 2, 3))) static void append(struct isa_text *out, const char *format,
                                                         ...)
{
    size_t length = strlen(out->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(out->text + length, sizeof(out->text) - length, format, arguments);
    va_end(arguments);
}

static void append_fence_set(struct isa_text *out, unsigned set)
{
    for (unsigned i = 0; i < 4; i++) {
        if (set & 8U >> i)
            append(out, "%c", "iorw"[i]);
    }
    if (!set)
        append(out, "0");
}

static void append_constant(struct isa_text *out, unsigned index)
{
    double value = isa_float_constant(index, 0);

    if (value == 0)
        append(out, "min");
    else if (value == floor(value))
        append(out, "%.1f", value);
    else
        append(out, "%.12g", value);
}

static void append_id(struct isa_text *out, unsigned id)
{
    static const char *const vectors[] = {"global",      "local",        "group",
                                          "global_size", "local_size",   "enqueued_size",
                                          "group_count", "global_offset"};
    static const char *const scalars[] = {"dimensions", "lane", "warp", "printf_buffer"};

    if (id < HEDDLE_ID_DIMENSIONS)
        append(out, "%s.%c", vectors[id / 4], "xyz"[id % 4]);
    else
        append(out, "%s", scalars[id - HEDDLE_ID_DIMENSIONS]);
}

static void append_texture_variant(struct isa_text *out, unsigned variant)
{
    append(out, "%ud%s%s%s", variant & HEDDLE_TEXTURE_AXES_MASK,
           variant & HEDDLE_TEXTURE_ARRAY ? ".array" : "",
           variant & HEDDLE_TEXTURE_FLOAT_COORDINATES ? ".float_xyz" : "",
           variant & HEDDLE_TEXTURE_INTEGER_COLOUR ? ".int_rgba" : "");
}

static void append_rounding(struct isa_text *out, unsigned rounding, unsigned implied)
{
    static const char *const names[] = {"rne", "rtz", "rdn",
                                        "rup", "rmm", [ISA_ROUND_DYNAMIC] = "dyn"};

    if (rounding != implied)
        append(out, ", %s", names[rounding]);
}

static void append_operand(struct isa_text *out, char letter, const struct isa_instruction *insn,
                           uint64_t address)
{
    static const char fields[] = "dstDSTRV";
    const uint8_t numbers[] = {insn->rd,  insn->rs1, insn->rs2, insn->rd,
                               insn->rs1, insn->rs2, insn->rs3, insn->rd};
    const char *field = strchr(fields, letter);

    if (field) {
        append(out, "%s", (letter >= 'a' ? integer_names : float_names)[numbers[field - fields]]);
        return;
    }
    switch (letter) {
    case 'i':
    case 'q':
    case 'h':
        append(out, "%" PRId32, insn->imm);
        break;
    case 'b':
    case 'j':
        append(out, "0x%" PRIx64, address + insn->imm);
        break;
    case 'u':
        append(out, "%" PRIu32, (uint32_t)insn->imm >> 12);
        break;
    case 'm':
        append_rounding(out, insn->rounding, ISA_ROUND_DYNAMIC);
        break;
    case 'e':
        append_rounding(out, insn->rounding, ISA_ROUND_NEAREST_EVEN);
        break;
    case 'c':
        append_constant(out, insn->imm);
        break;
    case 'f':
        append_fence_set(out, insn->imm >> 4);
        append(out, ", ");
        append_fence_set(out, insn->imm & 0xf);
        break;
    case 'n':
        append_id(out, insn->imm);
        break;
    case 'x':
        append_texture_variant(out, insn->imm);
        break;
    default:
        append(out, letter == ',' ? "%c " : "%c", letter);
    }
}

struct isa_text isa_disassemble(uint32_t word, uint64_t address)
{
    static const char *const orderings[] = {"", ".rl", ".aq", ".aqrl"};
    struct isa_instruction insn = isa_decode(word);
    const struct isa_info *info = isa_info(insn.op);
    const char *letter = info->operands;
    struct isa_text out = {""};

    if (insn.op == ISA_ILLEGAL) {
        append(&out, ".word 0x%08" PRIx32, word);
        return out;
    }
    append(&out, "%s", info->mnemonic);
    if (*letter == 'o') {
        append(&out, "%s", orderings[insn.imm]);
        letter++;
    }
    if (*letter)
        append(&out, " ");
    for (; *letter; letter++)
        append_operand(&out, *letter, &insn, address);
    return out;
}
