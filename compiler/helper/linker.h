/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_HELPER_LINKER_H
#define HEDDLE_HELPER_LINKER_H

#include "compiler/helper/job.h"

/* Makes the job's binary from one ELF object. */
void link_executable(struct job *job, const char *object, size_t size);

#endif
