/* SPDX-License-Identifier: MIT */
/*
 * What the integer instructions compute, for the command processor and the lanes alike. The lists
 * are expressions in a and b, both uint64_t: a is rs1, and b is rs2 or the immediate.
 */
#ifndef HEDDLE_ISA_INTEGER_H
#define HEDDLE_ISA_INTEGER_H

#include "qemu-device/isa/decode.h"

/* Sign-extends the low 32 bits, as every "w" instruction does to its result. */
static inline uint64_t isa_word(uint64_t value)
{
    return (uint64_t)(int32_t)value;
}

/* Division never traps: by zero it gives all ones, and its one overflow wraps. */
static inline uint64_t isa_div(int64_t a, int64_t b)
{
    if (b == 0)
        return UINT64_MAX;
    return b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

static inline uint64_t isa_rem(int64_t a, int64_t b)
{
    if (b == 0)
        return a;
    return b == -1 ? 0 : a % b;
}

static inline uint64_t isa_or_combine(uint64_t a)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;

    return (((((a & low_bits) + low_bits) | a) & ~low_bits) >> 7) * 0xff;
}

/* clang-format off */

/* X(name, name of the form with an immediate, result) */
#define ISA_INTEGER_PAIRS(X)                                                                       \
    X(ADD,  ADDI,  a + b)                                                                          \
    X(SLT,  SLTI,  (int64_t)a < (int64_t)b)                                                        \
    X(SLTU, SLTIU, a < b)                                                                          \
    X(XOR,  XORI,  a ^ b)                                                                          \
    X(OR,   ORI,   a | b)                                                                          \
    X(AND,  ANDI,  a & b)                                                                          \
    X(SLL,  SLLI,  a << (b & 63))                                                                  \
    X(SRL,  SRLI,  a >> (b & 63))                                                                  \
    X(SRA,  SRAI,  (int64_t)a >> (b & 63))                                                         \
    X(ROR,  RORI,  __builtin_rotateright64(a, b))                                                  \
    X(ADDW, ADDIW, isa_word(a + b))                                                                \
    X(SLLW, SLLIW, isa_word((uint32_t)a << (b & 31)))                                              \
    X(SRLW, SRLIW, isa_word((uint32_t)a >> (b & 31)))                                              \
    X(SRAW, SRAIW, isa_word((int32_t)a >> (b & 31)))                                               \
    X(RORW, RORIW, isa_word(__builtin_rotateright32(a, b)))

/* X(name, result): b is rs2. */
#define ISA_INTEGER_BINARY(X)                                                                      \
    X(SUB,       a - b)                                                                            \
    X(SUBW,      isa_word(a - b))                                                                  \
    X(MUL,       a * b)                                                                            \
    X(MULH,      (__int128)(int64_t)a * (int64_t)b >> 64)                                          \
    X(MULHSU,    (__int128)(int64_t)a * b >> 64)                                                   \
    X(MULHU,     (unsigned __int128)a * b >> 64)                                                   \
    X(MULW,      isa_word(a * b))                                                                  \
    X(DIV,       isa_div(a, b))                                                                    \
    X(DIVU,      b ? a / b : UINT64_MAX)                                                           \
    X(REM,       isa_rem(a, b))                                                                    \
    X(REMU,      b ? a % b : a)                                                                    \
    X(DIVW,      isa_word(isa_div((int32_t)a, (int32_t)b)))                                        \
    X(DIVUW,     isa_word((uint32_t)b ? (uint32_t)a / (uint32_t)b : UINT32_MAX))                   \
    X(REMW,      isa_word(isa_rem((int32_t)a, (int32_t)b)))                                        \
    X(REMUW,     isa_word((uint32_t)b ? (uint32_t)a % (uint32_t)b : a))                            \
    X(ADD_UW,    (uint32_t)a + b)                                                                  \
    X(SH1ADD,    (a << 1) + b)                                                                     \
    X(SH2ADD,    (a << 2) + b)                                                                     \
    X(SH3ADD,    (a << 3) + b)                                                                     \
    X(SH1ADD_UW, ((a & UINT32_MAX) << 1) + b)                                                      \
    X(SH2ADD_UW, ((a & UINT32_MAX) << 2) + b)                                                      \
    X(SH3ADD_UW, ((a & UINT32_MAX) << 3) + b)                                                      \
    X(ANDN,      a & ~b)                                                                           \
    X(ORN,       a | ~b)                                                                           \
    X(XNOR,      ~(a ^ b))                                                                         \
    X(MIN,       (int64_t)a < (int64_t)b ? a : b)                                                  \
    X(MINU,      a < b ? a : b)                                                                    \
    X(MAX,       (int64_t)a > (int64_t)b ? a : b)                                                  \
    X(MAXU,      a > b ? a : b)                                                                    \
    X(ROL,       __builtin_rotateleft64(a, b))                                                     \
    X(ROLW,      isa_word(__builtin_rotateleft32(a, b)))                                           \
    X(CZERO_EQZ, b ? a : 0)                                                                        \
    X(CZERO_NEZ, b ? 0 : a)

/* X(name, result): b is the immediate, if there is one. */
#define ISA_INTEGER_UNARY(X)                                                                       \
    X(LUI,     b)                                                                                  \
    X(SLLI_UW, (a & UINT32_MAX) << (b & 63))                                                       \
    X(CLZ,     __builtin_clzg(a, 64))                                                              \
    X(CLZW,    __builtin_clzg((uint32_t)a, 32))                                                    \
    X(CTZ,     __builtin_ctzg(a, 64))                                                              \
    X(CTZW,    __builtin_ctzg((uint32_t)a, 32))                                                    \
    X(CPOP,    __builtin_popcountg(a))                                                             \
    X(CPOPW,   __builtin_popcountg((uint32_t)a))                                                   \
    X(SEXT_B,  (int8_t)a)                                                                          \
    X(SEXT_H,  (int16_t)a)                                                                         \
    X(ZEXT_H,  (uint16_t)a)                                                                        \
    X(ORC_B,   isa_or_combine(a))                                                                  \
    X(REV8,    __builtin_bswap64(a))

/* X(name, whether it is taken) */
#define ISA_BRANCHES(X)                                                                            \
    X(BEQ,  a == b)                                                                                \
    X(BNE,  a != b)                                                                                \
    X(BLT,  (int64_t)a < (int64_t)b)                                                               \
    X(BGE,  (int64_t)a >= (int64_t)b)                                                              \
    X(BLTU, a < b)                                                                                 \
    X(BGEU, a >= b)

/* clang-format on */

#define ISA_CASE_RESULT(name, expression)                                                          \
    case ISA_##name:                                                                               \
        *result = (uint64_t)(expression);                                                          \
        return true;
#define ISA_CASE_REGISTER_FORM(name, immediate, expression)  ISA_CASE_RESULT(name, expression)
#define ISA_CASE_IMMEDIATE_FORM(name, immediate, expression) ISA_CASE_RESULT(immediate, expression)
#define ISA_CASE_TAKEN(name, condition)                                                            \
    case ISA_##name:                                                                               \
        return condition;

static inline bool isa_compute_registers(enum isa_op op, uint64_t a, uint64_t b, uint64_t *result)
{
    switch (op) {
        ISA_INTEGER_PAIRS(ISA_CASE_REGISTER_FORM)
        ISA_INTEGER_BINARY(ISA_CASE_RESULT)
    default:
        return false;
    }
}

static inline bool isa_compute_immediate(enum isa_op op, uint64_t a, uint64_t b, uint64_t *result)
{
    switch (op) {
        ISA_INTEGER_PAIRS(ISA_CASE_IMMEDIATE_FORM)
        ISA_INTEGER_UNARY(ISA_CASE_RESULT)
    default:
        return false;
    }
}

/* What goes to rd, given the values of rs1 and rs2. False if the instruction is in no list. */
static inline bool isa_compute(const struct isa_instruction *insn, uint64_t rs1, uint64_t rs2,
                               uint64_t *result)
{
    return isa_compute_immediate(insn->op, rs1, (int64_t)insn->imm, result) ||
           isa_compute_registers(insn->op, rs1, rs2, result);
}

static inline bool isa_branch_taken(enum isa_op op, uint64_t a, uint64_t b)
{
    switch (op) {
        ISA_BRANCHES(ISA_CASE_TAKEN)
    default:
        return false;
    }
}

#endif
