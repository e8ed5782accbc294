/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_PLANNER_H
#define HEDDLE_TOOL_PLANNER_H

#include "tools/guest/buffer.h"
#include "tools/heddle/folders.h"

/* The two parts of the plan that tools/guest/protocol.h describes. A slot needs only the second. */
void planner_add_machine(struct buffer *plan, const struct run_options *options);
void planner_add_folders(struct buffer *plan, const struct run_options *options,
                         const struct folders *folders);

#endif
