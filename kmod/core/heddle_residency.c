// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "heddle_residency.h"

/* Enough for tables of small pages over eight times the VRAM. */
#define TABLE_PART	64

__u64 heddle_buffer_room(__u64 vram_size)
{
	return vram_size - vram_size / TABLE_PART;
}

bool heddle_may_evict(const struct heddle_claim *claim, const struct heddle_occupant *occupant)
{
	if (claim->is_table)
		return true;
	if (occupant->is_own)
		return !claim->spare_own && !occupant->in_use;
	if (!occupant->in_use && occupant->used_ns + HEDDLE_RESIDENCY_PERIOD_NS <= claim->now_ns)
		return true;

	return occupant->held > claim->held + claim->size;
}

void heddle_bounces_note(struct heddle_bounces *bounces, __u64 now_ns)
{
	bool has_bounced = now_ns - bounces->arrived_ns < HEDDLE_BOUNCE_NS + 8 * bounces->cost_ns;

	bounces->count = has_bounced ? bounces->count + 1 : 0;
}
