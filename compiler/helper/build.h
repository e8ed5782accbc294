/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_HELPER_BUILD_H
#define HEDDLE_HELPER_BUILD_H

#include "compiler/helper/job.h"

/* Carries out the job's request, and fills in its binary, log and dependencies. */
enum compiler_status build(struct job *job);

#endif
