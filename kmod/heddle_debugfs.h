/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_DEBUGFS_H
#define HEDDLE_DEBUGFS_H

struct heddle_device;

void heddle_debugfs_init(struct heddle_device *hdev);

#endif
