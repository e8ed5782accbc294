/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_ACCESS_H
#define HEDDLE_ACCESS_H

#include <linux/types.h>

struct heddle_device;

u64 heddle_read(struct heddle_device *hdev, u32 reg);
void heddle_write(struct heddle_device *hdev, u32 reg, u64 value);
bool heddle_is_gone(struct heddle_device *hdev);

/* These wait while the card is offline. None may be called under fw_lock. */
void heddle_wait_online(struct heddle_device *hdev);
void heddle_lock_firmware(struct heddle_device *hdev);
void heddle_access_begin(struct heddle_device *hdev);
void heddle_access_end(struct heddle_device *hdev);

/* Begins an access unless the card is offline. */
bool heddle_access_try(struct heddle_device *hdev);
void heddle_access_revoke(struct heddle_device *hdev);

extern const struct heddle_hw_ops heddle_hw_ops;

#endif
