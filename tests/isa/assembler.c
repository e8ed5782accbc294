// SPDX-License-Identifier: MIT
#include "tests/isa/assembler.h"

#include "tests/support/check_main.h"

struct program program;

static uint32_t field(int32_t value, unsigned high, unsigned low, unsigned place)
{
    return ((uint32_t)value >> low & ((2U << (high - low)) - 1)) << place;
}

static uint32_t encode_operand(char letter, const struct isa_instruction *insn)
{
    int32_t imm = insn->imm;

    switch (letter) {
    case 'd':
    case 'D':
    case 'V':
        return insn->rd << 7;
    case 's':
    case 'S':
        return insn->rs1 << 15;
    case 't':
    case 'T':
        return insn->rs2 << 20;
    case 'R':
        return (uint32_t)insn->rs3 << 27;
    case 'm':
    case 'e':
        return insn->rounding << 12;
    case 'c':
        return field(imm, 4, 0, 15);
    case 'i':
    case 'h':
    case 'n':
    case 'f':
        return field(imm, 11, 0, 20);
    case 'x':
        return field(imm, 6, 0, 25);
    case 'q':
        return field(imm, 11, 5, 25) | field(imm, 4, 0, 7);
    case 'b':
        return field(imm, 12, 12, 31) | field(imm, 10, 5, 25) | field(imm, 4, 1, 8) |
               field(imm, 11, 11, 7);
    case 'j':
        return field(imm, 20, 20, 31) | field(imm, 10, 1, 21) | field(imm, 11, 11, 20) |
               field(imm, 19, 12, 12);
    case 'u':
        return field(imm, 31, 12, 12);
    default:
        return 0;
    }
}

uint32_t encode(struct isa_instruction instruction)
{
    const struct isa_info *info = isa_info(instruction.op);
    uint32_t operands = 0;

    for (const char *letter = info->operands; *letter; letter++)
        operands |= encode_operand(*letter, &instruction);
    return info->match | (operands & ~info->mask);
}

uint32_t emit(struct isa_instruction instruction)
{
    if (program.count == MAX_WORDS)
        ck_abort_msg("the program is too long");
    program.words[program.count] = encode(instruction);
    return program.count++;
}

uint32_t emit_r(enum isa_op op, unsigned rd, unsigned rs1, unsigned rs2)
{
    return emit((struct isa_instruction){.op = op, .rd = rd, .rs1 = rs1, .rs2 = rs2});
}

uint32_t emit_i(enum isa_op op, unsigned rd, unsigned rs1, int32_t imm)
{
    return emit((struct isa_instruction){.op = op, .rd = rd, .rs1 = rs1, .imm = imm});
}

uint32_t emit_store(enum isa_op op, unsigned value, unsigned base, int32_t offset)
{
    return emit((struct isa_instruction){.op = op, .rs1 = base, .rs2 = value, .imm = offset});
}

uint32_t emit_bare(enum isa_op op)
{
    return emit_i(op, 0, 0, 0);
}

void emit_constant(unsigned rd, uint64_t value)
{
    int32_t low = (int32_t)((int64_t)(value << 52) >> 52);
    uint64_t rest = value - low;

    if (rest == (uint64_t)(int32_t)rest) {
        emit_i(ISA_LUI, rd, 0, (int32_t)rest);
    } else {
        emit_constant(rd, (int64_t)rest >> __builtin_ctzll(rest));
        emit_i(ISA_SLLI, rd, rd, __builtin_ctzll(rest));
    }
    if (low)
        emit_i(ISA_ADDI, rd, rd, low);
}

void aim(uint32_t jump, uint32_t target)
{
    struct isa_instruction instruction = isa_decode(program.words[jump]);

    instruction.imm = (int32_t)(target - jump) * ISA_INSTRUCTION_SIZE;
    program.words[jump] = encode(instruction);
    if (isa_decode(program.words[jump]).imm != instruction.imm)
        ck_abort_msg("a branch is too long");
}

void land(uint32_t jump)
{
    aim(jump, program.count);
}
