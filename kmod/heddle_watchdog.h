/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_WATCHDOG_H
#define HEDDLE_WATCHDOG_H

#include <linux/types.h>

struct heddle_device;

/**
 * struct heddle_watch - what the watchdog knows of the oldest job on a ring
 * @active: there is one; if not, the other fields mean nothing
 * @guilty: the watchdog has tried to abort it
 * @job: its number
 * @heartbeat: the queue's heartbeat register
 * @silent_us: how long that has stood still
 * @shared_us: the job's part of the card's time, since others could wait for it
 */
struct heddle_watch {
	bool active;
	bool guilty;
	u64 job;
	u64 heartbeat;
	u64 silent_us;
	u64 shared_us;
};

/**
 * struct heddle_sighting - one look at a ring that holds a job
 * @job: the number of the oldest
 * @heartbeat: the queue's heartbeat register
 * @elapsed_us: the time since the last look
 * @busy_queues: how many rings hold jobs, this one included
 * @shared: others than its owner may be waiting for the job
 */
struct heddle_sighting {
	u64 job;
	u64 heartbeat;
	u64 elapsed_us;
	unsigned int busy_queues;
	bool shared;
};

/* The module parameters. */
extern unsigned int heddle_progress_timeout_ms;
extern unsigned int heddle_shared_timeout_ms;

/* Returns why the job must end, or NULL. */
const char *heddle_watch_update(struct heddle_watch *watch, const struct heddle_sighting *seen);

int heddle_watchdog_init(struct heddle_device *hdev);
/* Has the watchdog look at the card within one period, or at once. Any context may call these. */
void heddle_watchdog_arm(struct heddle_device *hdev);
void heddle_watchdog_kick(struct heddle_device *hdev);

#endif
