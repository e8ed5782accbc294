/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_ISA_DISASSEMBLE_H
#define HEDDLE_ISA_DISASSEMBLE_H

#include <stdint.h>

struct isa_text {
    char text[64];
};

/*
 * One instruction as assembly, in LLVM's syntax with no aliases: "addi a0, sp, 16". Branches and
 * jumps show the address of their target, and a word that is no instruction shows as ".word".
 */
struct isa_text isa_disassemble(uint32_t word, uint64_t address);

#endif
