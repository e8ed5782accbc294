/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_SLEEP_H
#define HEDDLE_SLEEP_H

#include <linux/notifier.h>

#include "heddle_pages.h"

/**
 * struct heddle_backup - a copy of all VRAM that is in use; zeroed, there is none
 * @vram: which parts that is
 * @pages: the array of @host
 * @host: the copy
 * @is_due: under fw_lock: it was taken, and VRAM may have been lost since
 * @is_hibernating: its memory is kept until that is over
 * @notifier: says so
 */
struct heddle_backup {
	struct heddle_spans vram;
	struct page **pages;
	struct heddle_pages host;
	bool is_due;
	bool is_hibernating;
	struct notifier_block notifier;
};

extern const struct dev_pm_ops heddle_pm_ops;

int heddle_sleep_init(struct heddle_device *hdev);
/* For the recovery, while the card is stopped. */
int heddle_restore_vram(struct heddle_device *hdev);

#endif
