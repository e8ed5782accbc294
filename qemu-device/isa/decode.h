/* SPDX-License-Identifier: MIT */
/* The decoder that the command processor, the compute units and the tools share. */
#ifndef HEDDLE_ISA_DECODE_H
#define HEDDLE_ISA_DECODE_H

#include "uapi/heddle_instructions.h"
#include "uapi/heddle_isa.h"

#include <stdbool.h>
#include <stdint.h>

#define ISA_INSTRUCTION_SIZE 4
#define ISA_REGISTERS        32

#define ISA_OP_ENUMERATOR(name, ...)     ISA_##name,
#define ISA_FORMAT_ENUMERATOR(name, ...) ISA_FORMAT_##name,
#define ISA_CLASS_ENUMERATOR(name)       ISA_CLASS_##name,

enum isa_op {
    ISA_ILLEGAL,
    HEDDLE_INSTRUCTIONS(ISA_OP_ENUMERATOR) ISA_OP_COUNT
};

enum isa_format {
    HEDDLE_FORMATS(ISA_FORMAT_ENUMERATOR)
};

enum isa_class {
    HEDDLE_TIMING_CLASSES(ISA_CLASS_ENUMERATOR)
};

enum isa_register {
    ISA_ZERO = 0,
    ISA_RA = 1,
    ISA_SP = 2,
    ISA_A0 = 10,
};

enum isa_rounding {
    ISA_ROUND_NEAREST_EVEN = 0,
    ISA_ROUND_TO_ZERO = 1,
    ISA_ROUND_DOWN = 2,
    ISA_ROUND_UP = 3,
    ISA_ROUND_NEAREST_AWAY = 4,
    ISA_ROUND_DYNAMIC = 7,
};

/* A row of the table. */
struct isa_info {
    const char *mnemonic;
    const char *operands;
    uint32_t match;
    uint32_t mask;
    enum isa_format format;
    enum isa_class timing;
};

/* Fields that the instruction does not have are zero. */
struct isa_instruction {
    uint16_t op; /* an enum isa_op */
    uint8_t rd, rs1, rs2, rs3;
    uint8_t rounding; /* an enum isa_rounding */
    /* Sign-extended, and in place: that of lui is already shifted, and offsets are in bytes. */
    int32_t imm;
};

const struct isa_info *isa_info(enum isa_op op);

/* Any word decodes, if only as ISA_ILLEGAL. Thread-safe. */
struct isa_instruction isa_decode(uint32_t word);

/* The constant that fli loads for an immediate, in a format with the given least normal number. */
double isa_float_constant(unsigned index, double least_normal);

#endif
