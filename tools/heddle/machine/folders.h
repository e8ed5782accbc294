/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_FOLDERS_H
#define HEDDLE_TOOL_FOLDERS_H

#include "tools/heddle/options/options.h"

/* Adds a command's part of the plan: the host's folders that it may write, and must not. */
void folders_choose(struct buffer *plan, const char *directory, const struct option_list *shares);

#endif
