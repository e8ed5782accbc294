/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_KERNEL_H
#define HEDDLE_TOOL_KERNEL_H

#include "tools/heddle/options/options.h"

/*
 * Brings any kernel but the stock one up to date, with its driver. Afterwards options->kernel is
 * the name of its folder in lib/heddle/guest.
 */
void kernel_prepare(struct run_options *options);

#endif
