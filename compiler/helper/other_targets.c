// SPDX-License-Identifier: MIT
/*
 * LLD initialises every target that LLVM was built with, which would double the helper's size and
 * the time that it takes to start. These stand in for them; RISC-V's own definitions win.
 */
#define STAND_IN(name)                                                                             \
    __attribute__((weak)) void LLVMInitialize##name(void)                                          \
    {                                                                                              \
    }

#define LLVM_TARGET(name) STAND_IN(name##TargetInfo) STAND_IN(name##Target) STAND_IN(name##TargetMC)
#include <llvm/Config/Targets.def>

#define LLVM_ASM_PRINTER(name) STAND_IN(name##AsmPrinter)
#include <llvm/Config/AsmPrinters.def>

#define LLVM_ASM_PARSER(name) STAND_IN(name##AsmParser)
#include <llvm/Config/AsmParsers.def>
