/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_KMOD_DUMP_H
#define HEDDLE_KMOD_DUMP_H

struct heddle_device;

int heddle_dump_init(struct heddle_device *hdev);
/* Needs fw_lock, and allocates nothing. */
void heddle_dump_capture(struct heddle_device *hdev, const char *reason);

#endif
