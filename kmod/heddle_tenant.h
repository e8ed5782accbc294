/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_TENANT_H
#define HEDDLE_TENANT_H

#include <linux/atomic.h>
#include <linux/kref.h>

enum heddle_counter {
	HEDDLE_COUNT_MOVED_IN,
	HEDDLE_COUNT_MOVED_OUT,
	HEDDLE_COUNT_EVICTIONS,
	HEDDLE_COUNT_FAULTS,
	HEDDLE_COUNT_PREEMPTIONS,
	HEDDLE_COUNTERS
};

/**
 * struct heddle_refusal - a claim that found no room. It is a hint, and has no lock.
 * @time_ns: when, or 0
 * @size: what it asked for
 */
struct heddle_refusal {
	u64 time_ns;
	u64 size;
};

/**
 * struct heddle_tenant - a file, as an owner of memory. Its buffers may outlive the file.
 * @ref: the file has one, and so does each buffer
 * @client_id: the file's, for tracing
 * @held: bytes of VRAM that its buffers have
 * @submitted_ns: when it last gave an ordinary queue a job, which may use any buffer
 * @stubborn_ns: when a claim last waited in vain for such a job of its, or 0
 * @refusals: its latest claims that were refused: one for a job, and one for no job
 * @counters: what has happened to it
 */
struct heddle_tenant {
	struct kref ref;
	u64 client_id;
	atomic64_t held;
	u64 submitted_ns;
	u64 stubborn_ns;
	struct heddle_refusal refusals[2];
	atomic64_t counters[HEDDLE_COUNTERS];
};

struct heddle_device;

struct heddle_tenant *heddle_tenant_create(u64 client_id);
struct heddle_tenant *heddle_tenant_get(struct heddle_tenant *tenant);
void heddle_tenant_put(struct heddle_tenant *tenant);

/* Adds to a counter of the tenant, and to the card's. */
void heddle_count(struct heddle_device *hdev, struct heddle_tenant *tenant,
		  enum heddle_counter counter, u64 amount);

#endif
