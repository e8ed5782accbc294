/* SPDX-License-Identifier: MIT */
/* Objects and libraries: unoptimised bitcode in a container. */
#ifndef HEDDLE_HELPER_OBJECTS_H
#define HEDDLE_HELPER_OBJECTS_H

#include "compiler/helper/job.h"

void objects_write(struct job *job, LLVMModuleRef module, enum binary_kind kind);

/* Joins the request's inputs. NULL on failure. */
LLVMModuleRef objects_link(struct job *job);

#endif
