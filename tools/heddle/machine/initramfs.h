/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_INITRAMFS_H
#define HEDDLE_TOOL_INITRAMFS_H

#include "tools/heddle/machine/folders.h"

/* Makes the guest's initramfs, in memory: init, its plan, and the modules that reach the host. */
int initramfs_make(const struct run_options *options, const struct folders *folders);

#endif
