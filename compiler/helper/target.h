/* SPDX-License-Identifier: MIT */
/* LLVM's optimiser and RISC-V code generator, set up for a SIMT machine. */
#ifndef HEDDLE_HELPER_TARGET_H
#define HEDDLE_HELPER_TARGET_H

#include "compiler/helper/job.h"

/* Makes a module that was compiled for nvptx64 one for the device. */
void target_adopt(LLVMModuleRef module);

void target_run_passes(struct job *job, LLVMModuleRef module, const char *pipeline);
void target_optimise(struct job *job, LLVMModuleRef module);

/* An ELF object, or NULL. Fills in the job's frames. */
LLVMMemoryBufferRef target_emit(struct job *job, LLVMModuleRef module);

#endif
