/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_STATS_H
#define HEDDLE_TOOL_STATS_H

#include "tools/heddle/options/options.h"

/* `heddle run --stats`: runs the command, prints where its time went, and returns its status. */
int stats_run(struct run_options *options);

#endif
