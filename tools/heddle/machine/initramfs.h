/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_INITRAMFS_H
#define HEDDLE_TOOL_INITRAMFS_H

#include "qemu-device/guest/protocol/buffer.h"

/* Makes the guest's initramfs, in memory: init, its plan, and the modules that reach the host. */
int initramfs_make(const struct buffer *plan);

#endif
