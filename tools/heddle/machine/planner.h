/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_PLANNER_H
#define HEDDLE_TOOL_PLANNER_H

#include "tools/heddle/options/options.h"

/* Adds the machine's part of the plan that qemu-device/guest/protocol/protocol.h describes. */
void planner_add_machine(struct buffer *plan, const struct run_options *options);

#endif
