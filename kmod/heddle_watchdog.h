/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_WATCHDOG_H
#define HEDDLE_WATCHDOG_H

#include <linux/types.h>

struct heddle_device;
struct heddle_queue;

/**
 * struct heddle_watch - what the watchdog knows of the oldest job on a ring
 * @active: there is one; if not, the other fields mean nothing
 * @guilty: the watchdog has tried to abort it
 * @job: its number
 * @heartbeat: the queue's heartbeat register
 * @silent_us: how long that has stood still
 * @age_us: how long it has been the oldest
 */
struct heddle_watch {
	bool active;
	bool guilty;
	u64 job;
	u64 heartbeat;
	u64 silent_us;
	u64 age_us;
};

/**
 * struct heddle_sighting - one look at a ring that holds a job
 * @job: the number of the oldest
 * @heartbeat: the queue's heartbeat register
 * @elapsed_us: the time since the last look
 */
struct heddle_sighting {
	u64 job;
	u64 heartbeat;
	u64 elapsed_us;
};

/* The module parameter. */
extern unsigned int heddle_progress_timeout_ms;

/* Says whether the job has hung. */
bool heddle_watch_update(struct heddle_watch *watch, const struct heddle_sighting *seen);

#define HEDDLE_PAST_DEADLINE	"a job is past the deadline for dma-fences"

/* Needs fw_lock. If the firmware does not end the job, the recovery goes further. */
void heddle_abort_job(struct heddle_queue *queue, u64 job, const char *offence);

int heddle_watchdog_init(struct heddle_device *hdev);
/* Has the watchdog look at the card within one period, or at once. Any context may call these. */
void heddle_watchdog_arm(struct heddle_device *hdev);
void heddle_watchdog_kick(struct heddle_device *hdev);

#endif
