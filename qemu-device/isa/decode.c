/* SPDX-License-Identifier: MIT */
#include "qemu-device/isa/decode.h"

#include <math.h>
#include <pthread.h>

#define FORMAT_OPERANDS(name, operands) static const char operands_##name[] = operands;
HEDDLE_FORMATS(FORMAT_OPERANDS)

#define INFO(name, mnemonic, match, mask, format, timing)                                          \
    [ISA_##name] = {mnemonic, operands_##format,   match,                                          \
                    mask,     ISA_FORMAT_##format, ISA_CLASS_##timing},

static const struct isa_info infos[ISA_OP_COUNT] = {
    [ISA_ILLEGAL] = {"illegal", operands_NONE, 0, 0, ISA_FORMAT_NONE, ISA_CLASS_SYSTEM},
    HEDDLE_INSTRUCTIONS(INFO)};

/* Rows are chained by opcode and funct3, so that a word is compared with few of them. */
#define OPCODE_MASK 0x7fU
#define FUNCT3S     8U

static uint16_t first_candidate[FUNCT3S][OPCODE_MASK + 1];
static uint16_t next_candidate[FUNCT3S][ISA_OP_COUNT];

static uint32_t field(uint32_t word, unsigned high, unsigned low)
{
    return word << (31 - high) >> (31 - high + low);
}

/* Bit 31 of the word, extended down to the given bit. */
static uint32_t sign_from(uint32_t word, unsigned bit)
{
    return word >> 31 ? ~0U << bit : 0;
}

static void chain_candidates(void)
{
    for (unsigned funct3 = 0; funct3 < FUNCT3S; funct3++) {
        for (unsigned op = ISA_OP_COUNT - 1; op > ISA_ILLEGAL; op--) {
            uint16_t *first = &first_candidate[funct3][infos[op].match & OPCODE_MASK];

            if ((funct3 & field(infos[op].mask, 14, 12)) == field(infos[op].match, 14, 12)) {
                next_candidate[funct3][op] = *first;
                *first = op;
            }
        }
    }
}

static enum isa_op find_op(uint32_t word)
{
    static pthread_once_t chained = PTHREAD_ONCE_INIT;
    unsigned funct3 = field(word, 14, 12);

    pthread_once(&chained, chain_candidates);
    enum isa_op op = first_candidate[funct3][word & OPCODE_MASK];
    while ((word & infos[op].mask) != infos[op].match)
        op = next_candidate[funct3][op];
    return op;
}

static bool id_exists(uint32_t id)
{
    return id < HEDDLE_ID_DIMENSIONS ? id % 4 < 3 : id <= HEDDLE_ID_PRINTF_BUFFER;
}

static bool texture_variant_exists(const struct isa_instruction *insn)
{
    unsigned coordinates = HEDDLE_TEXTURE_COORDINATES(insn->imm);
    unsigned registers = HEDDLE_COLOUR_WORDS + (insn->op == ISA_HD_WRITE ? coordinates : 0);

    return insn->imm & HEDDLE_TEXTURE_AXES_MASK && coordinates <= 3 &&
           insn->rd + registers <= ISA_REGISTERS;
}

/*
 *       31     25 24   20 19   15 14    12 11        7 6      0
 *   R  | funct7  |  rs2  |  rs1  | funct3 |    rd     | opcode |
 *   I  |    imm[11:0]    |  rs1  | funct3 |    rd     | opcode |
 *   S  |imm[11:5]|  rs2  |  rs1  | funct3 | imm[4:0]  | opcode |
 *   B  |[12|10:5]|  rs2  |  rs1  | funct3 | [4:1|11]  | opcode |
 *   U  |            imm[31:12]            |    rd     | opcode |
 *   J  |      imm[20|10:1|11|19:12]       |    rd     | opcode |
 *
 * False if the operand has a reserved value.
 */
static bool decode_operand(struct isa_instruction *insn, char letter, uint32_t word)
{
    switch (letter) {
    case 'd':
    case 'D':
    case 'V':
        insn->rd = field(word, 11, 7);
        return true;
    case 's':
    case 'S':
        insn->rs1 = field(word, 19, 15);
        return true;
    case 't':
    case 'T':
        insn->rs2 = field(word, 24, 20);
        return true;
    case 'R':
        insn->rs3 = field(word, 31, 27);
        return true;
    case 'i':
        insn->imm = sign_from(word, 11) | field(word, 30, 20);
        return true;
    case 'q':
        insn->imm = sign_from(word, 11) | field(word, 30, 25) << 5 | field(word, 11, 7);
        return true;
    case 'b':
        insn->imm = sign_from(word, 12) | field(word, 7, 7) << 11 | field(word, 30, 25) << 5 |
                    field(word, 11, 8) << 1;
        return true;
    case 'j':
        insn->imm = sign_from(word, 20) | field(word, 19, 12) << 12 | field(word, 20, 20) << 11 |
                    field(word, 30, 21) << 1;
        return true;
    case 'u':
        insn->imm = field(word, 31, 12) << 12;
        return true;
    case 'h':
        insn->imm = field(word, 25, 20);
        return true;
    case 'c':
        insn->imm = field(word, 19, 15);
        return true;
    case 'f':
        insn->imm = field(word, 27, 20);
        return true;
    case 'o':
        insn->imm = field(word, 26, 25);
        return true;
    case 'n':
        insn->imm = field(word, 31, 20);
        return id_exists(insn->imm);
    case 'x':
        insn->imm = field(word, 31, 25);
        return texture_variant_exists(insn);
    case 'm':
    case 'e':
        insn->rounding = field(word, 14, 12);
        return insn->rounding <= ISA_ROUND_NEAREST_AWAY || insn->rounding == ISA_ROUND_DYNAMIC;
    default:
        return true;
    }
}

const struct isa_info *isa_info(enum isa_op op)
{
    return &infos[op];
}

struct isa_instruction isa_decode(uint32_t word)
{
    struct isa_instruction insn = {.op = find_op(word)};

    for (const char *letter = infos[insn.op].operands; *letter; letter++) {
        if (!decode_operand(&insn, *letter, word))
            return (struct isa_instruction){.op = ISA_ILLEGAL};
    }
    return insn;
}

double isa_float_constant(unsigned index, double least_normal)
{
    static const double constants[32] = {
        -1,     0,   0x1p-16, 0x1p-15, 0x1p-8, 0x1p-7, 0.0625, 0.125,  0.25,     0.3125, 0.375,
        0.4375, 0.5, 0.625,   0.75,    0.875,  1,      1.25,   1.5,    1.75,     2,      2.5,
        3,      4,   8,       16,      128,    256,    0x1p15, 0x1p16, INFINITY, NAN};

    return index == 1 ? least_normal : constants[index];
}
