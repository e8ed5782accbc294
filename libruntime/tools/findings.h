/* SPDX-License-Identifier: MIT */
/* Puts the checker's findings into words. */
#ifndef HEDDLE_RUNTIME_FINDINGS_H
#define HEDDLE_RUNTIME_FINDINGS_H

#include "libruntime/commands/command.h"
#include "uapi/heddle_check.h"
#include "uapi/heddle_inspection.h"

/* Prints those that no process of the run has printed yet. A fault counts as one. */
void findings_report(const struct command *launch, const struct heddle_inspection *inspection,
                     uint32_t count);

#endif
