/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Who gets VRAM when there is not enough. The caller offers buffers for eviction
 * in the order of their last use, and these rules say which may go.
 *
 * The card reaches a buffer in host memory too, only more slowly. So nothing
 * fails when a buffer is refused VRAM, and the rules need only be fair and calm:
 *
 * - An idle buffer gives way to anyone.
 * - A busy one gives way only to another client, and only while its owner has
 *   more VRAM than that one would have. Busy clients so tend to equal shares.
 * - To other clients, a buffer counts as busy for a while after each use. Two
 *   that take turns would otherwise swap all of VRAM at every turn.
 *
 * Times are in nanoseconds, on any one clock that starts well above zero.
 */
#ifndef HEDDLE_RESIDENCY_H
#define HEDDLE_RESIDENCY_H

#include "heddle_port.h"

/* How long a use keeps a buffer busy, and how long a refusal stands. */
#define HEDDLE_RESIDENCY_PERIOD_NS	1000000000ULL

/*
 * A managed buffer has bounced if it leaves VRAM soon after a fault brought it: within
 * this, plus a few times as long as that move took.
 */
#define HEDDLE_BOUNCE_NS		(HEDDLE_RESIDENCY_PERIOD_NS / 20)
#define HEDDLE_MAX_BOUNCES		2

/**
 * struct heddle_claim - a request for VRAM
 * @size: the bytes that are wanted
 * @held: those that the client has already
 * @now_ns: the time
 * @spare_own: evict none of the client's own buffers, since no job is waiting for this one
 * @is_table: it is for a page table, which cannot lie anywhere else
 */
struct heddle_claim {
	__u64 size;
	__u64 held;
	__u64 now_ns;
	bool spare_own;
	bool is_table;
};

/**
 * struct heddle_occupant - a buffer that is in VRAM
 * @held: the bytes of VRAM that its owner has
 * @used_ns: when a job last named it or faulted on it, or 0
 * @is_own: its owner makes the claim
 * @in_use: that job has not ended
 */
struct heddle_occupant {
	__u64 held;
	__u64 used_ns;
	bool is_own;
	bool in_use;
};

/**
 * struct heddle_bounces - how a managed buffer has fared in VRAM; zero it at first
 * @arrived_ns: when a fault last brought it there
 * @cost_ns: how long that took
 * @count: how many times in a row it left again at once
 */
struct heddle_bounces {
	__u64 arrived_ns;
	__u64 cost_ns;
	unsigned int count;
};

/* How much of VRAM buffers may fill. The rest is kept for page tables. */
__u64 heddle_buffer_room(__u64 vram_size);

bool heddle_may_evict(const struct heddle_claim *claim, const struct heddle_occupant *occupant);

/* Call this when a managed buffer leaves VRAM. */
void heddle_bounces_note(struct heddle_bounces *bounces, __u64 now_ns);

/* If so, a fault maps it where it is, so that both sides get on. A prefetch zeroes the count. */
static inline bool heddle_is_thrashing(const struct heddle_bounces *bounces)
{
	return bounces->count >= HEDDLE_MAX_BOUNCES;
}

#endif
