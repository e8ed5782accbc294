/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_SESSION_H
#define HEDDLE_TOOL_SESSION_H

#include "tools/heddle/options.h"

/*
 * Boots a guest, runs the command in it, and ends the guest. Returns the command's wait status.
 * If the guest fails, says why and exits.
 */
int session_run(const struct run_options *options);

#endif
