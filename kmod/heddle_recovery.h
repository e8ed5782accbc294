/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_RECOVERY_H
#define HEDDLE_RECOVERY_H

#include <linux/bits.h>

struct heddle_device;

/* Why a card is offline. Several may hold at once. */
enum heddle_outage {
	HEDDLE_OUTAGE_RESET = BIT(0),
	HEDDLE_OUTAGE_BUS_ERROR = BIT(1),
	HEDDLE_OUTAGE_SLEEP = BIT(2),
};

int heddle_recovery_init(struct heddle_device *hdev);
void heddle_recover(struct heddle_device *hdev, const char *reason);
/* The same for those who hold no lock of the card's, and need it to have let go of memory. */
void heddle_recover_and_wait(struct heddle_device *hdev, const char *reason);
void heddle_go_offline(struct heddle_device *hdev, enum heddle_outage outage);
void heddle_go_online(struct heddle_device *hdev, enum heddle_outage outage, bool may_be_intact);
void heddle_shut_down(struct heddle_device *hdev);

#endif
