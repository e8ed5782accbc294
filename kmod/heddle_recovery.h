/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_RECOVERY_H
#define HEDDLE_RECOVERY_H

struct heddle_device;
struct heddle_queue;

int heddle_watchdog_init(struct heddle_device *hdev);
/* Has the watchdog look at the card within one period, or at once. Any context may call these. */
void heddle_watchdog_arm(struct heddle_device *hdev);
void heddle_watchdog_kick(struct heddle_device *hdev);

void heddle_recover(struct heddle_device *hdev, const char *reason, struct heddle_queue *guilty);
void heddle_shut_down(struct heddle_device *hdev);

#endif
