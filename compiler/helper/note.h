/* SPDX-License-Identifier: MIT */
/* The note of uapi/heddle_binary.h. It holds addresses, so it is written after linking. */
#ifndef HEDDLE_HELPER_NOTE_H
#define HEDDLE_HELPER_NOTE_H

#include "compiler/helper/kernel.h"

void note_reserve(LLVMModuleRef module, const struct kernel_list *kernels);

/* Fills in the note of the job's binary, seals the file, and checks that it can be loaded. */
void note_write(struct job *job, struct kernel_list *kernels);

#endif
