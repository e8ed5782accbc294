/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The driver's end of a queue's ring. The caller serialises all calls. */
#ifndef HEDDLE_RING_H
#define HEDDLE_RING_H

#include "heddle_port.h"
#include "uapi/heddle_firmware.h"
#include "uapi/heddle_packets.h"

/**
 * struct heddle_ring_state - a ring, with counters that the card cannot alter
 * @shared: the page that the firmware sees
 * @submitted: jobs pushed, and so the number of the next
 * @reaped: jobs reaped, and so the number of the oldest one still on the ring
 * @faults: the number of the latest fault that was taken
 */
struct heddle_ring_state {
	struct heddle_ring *shared;
	__u64 submitted;
	__u64 reaped;
	__u64 faults;
};

/* Zeroes @shared, as HEDDLE_MBOX_QUEUE_CREATE expects. */
void heddle_ring_init(struct heddle_ring_state *ring, struct heddle_ring *shared);

/* Jobs pushed and not reaped. The ring is full at HEDDLE_RING_SLOTS. */
static inline unsigned int heddle_ring_pending(const struct heddle_ring_state *ring)
{
	return ring->submitted - ring->reaped;
}

/*
 * The bit of "depends" by which the next job waits on job @earlier. It is zero
 * if that job has been reaped: the caller then knows how it ended.
 */
__u64 heddle_ring_depends_bit(const struct heddle_ring_state *ring, __u64 earlier);

/* Adds job number ring->submitted; ring the doorbell next. Returns 0, or -ENOSPC if full. */
int heddle_ring_push(struct heddle_ring_state *ring, __u64 commands, __u32 size, __u64 depends);

/*
 * Takes job number ring->reaped off the ring, and gives the error for its fence.
 * Returns 0, -EAGAIN if no job has completed, or -EPROTO if the firmware's
 * counter is impossible, in which case it needs reloading.
 */
int heddle_ring_reap(struct heddle_ring_state *ring, int *job_error);

/* Gives each recoverable fault once. False if the card has reported no new one. */
bool heddle_ring_take_fault(struct heddle_ring_state *ring, struct heddle_ring_fault *fault);

/* 0 or the negative errno of a fence, for any value that the card may have written. */
int heddle_status_to_errno(__u32 status);

#endif
