/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_SESSION_H
#define HEDDLE_TOOL_SESSION_H

#include "tools/heddle/options/options.h"

/*
 * Runs the command in the guest that is up, or else in one booted for it. Returns the command's
 * wait status. If the guest fails, says why and exits.
 */
int session_run(struct run_options *options);

#endif
