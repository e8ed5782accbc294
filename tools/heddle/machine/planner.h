/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_PLANNER_H
#define HEDDLE_TOOL_PLANNER_H

#include "qemu-device/guest/protocol/buffer.h"
#include "tools/heddle/machine/folders.h"

/* The two parts of the plan that qemu-device/guest/protocol/protocol.h describes. A slot needs only
 * the second. */
void planner_add_machine(struct buffer *plan, const struct run_options *options);
void planner_add_folders(struct buffer *plan, const struct run_options *options,
                         const struct folders *folders);

#endif
