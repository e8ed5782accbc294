/* SPDX-License-Identifier: MIT */
/* Writes one program at a time. */
#ifndef TESTS_ISA_ASSEMBLER_H
#define TESTS_ISA_ASSEMBLER_H

#include "qemu-device/isa/decode.h"

#define MAX_WORDS 8192

extern struct program {
    uint32_t words[MAX_WORDS];
    uint32_t count;
} program;

/* Takes the fields that the instruction has, and ignores the others. */
uint32_t encode(struct isa_instruction instruction);

/* These return the instruction's index. */
uint32_t emit(struct isa_instruction instruction);
uint32_t emit_r(enum isa_op op, unsigned rd, unsigned rs1, unsigned rs2);
uint32_t emit_i(enum isa_op op, unsigned rd, unsigned rs1, int32_t imm);
uint32_t emit_store(enum isa_op op, unsigned value, unsigned base, int32_t offset);
uint32_t emit_bare(enum isa_op op);
void emit_constant(unsigned rd, uint64_t value);

/* Points a branch or jump at an index, or at the next instruction to be emitted. */
void aim(uint32_t jump, uint32_t target);
void land(uint32_t jump);

#endif
