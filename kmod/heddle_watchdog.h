/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_WATCHDOG_H
#define HEDDLE_WATCHDOG_H

struct heddle_device;

/* The module parameter. */
extern unsigned int heddle_progress_timeout_ms;

int heddle_watchdog_init(struct heddle_device *hdev);
/* Has the watchdog look at the card within one period, or at once. Any context may call these. */
void heddle_watchdog_arm(struct heddle_device *hdev);
void heddle_watchdog_kick(struct heddle_device *hdev);

#endif
