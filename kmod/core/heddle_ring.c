// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "heddle_ring.h"

_Static_assert(HEDDLE_RING_SLOTS <= 64, "each job on the ring needs a bit of depends");

void heddle_ring_init(struct heddle_ring_state *ring, struct heddle_ring *shared)
{
	memset(shared, 0, sizeof(*shared));
	*ring = (struct heddle_ring_state){ .shared = shared };
}

__u64 heddle_ring_depends_bit(const struct heddle_ring_state *ring, __u64 earlier)
{
	__u64 distance = ring->submitted - earlier - 1;

	return distance < heddle_ring_pending(ring) ? 1ULL << distance : 0;
}

int heddle_ring_push(struct heddle_ring_state *ring, __u64 commands, __u32 size, __u64 depends)
{
	if (heddle_ring_pending(ring) == HEDDLE_RING_SLOTS)
		return -ENOSPC;

	ring->shared->slots[ring->submitted % HEDDLE_RING_SLOTS] = (struct heddle_ring_slot){
		.commands = commands,
		.size = size,
		.status = HEDDLE_STATUS_PENDING,
		.depends = depends,
	};
	ring->submitted++;

	/* Firmware that is awake reads the slot as soon as it sees the counter. */
	heddle_dma_barrier();
	WRITE_ONCE(ring->shared->submitted, ring->submitted);
	return 0;
}

int heddle_ring_reap(struct heddle_ring_state *ring, int *job_error)
{
	struct heddle_ring_slot *slot = &ring->shared->slots[ring->reaped % HEDDLE_RING_SLOTS];
	__u64 finished = READ_ONCE(ring->shared->completed) - ring->reaped;

	if (!finished)
		return -EAGAIN;
	if (finished > heddle_ring_pending(ring))
		return -EPROTO;

	/* The firmware wrote the status before the counter. */
	heddle_dma_barrier();
	*job_error = heddle_status_to_errno(READ_ONCE(slot->status));
	ring->reaped++;
	return 0;
}

bool heddle_ring_take_fault(struct heddle_ring_state *ring, struct heddle_ring_fault *fault)
{
	__u64 number = READ_ONCE(ring->shared->fault.number);

	if (number == ring->faults)
		return false;

	/* The firmware wrote the details before the number. */
	heddle_dma_barrier();
	*fault = (struct heddle_ring_fault){
		.number = number,
		.address = READ_ONCE(ring->shared->fault.address),
		.status = READ_ONCE(ring->shared->fault.status),
	};
	ring->faults = number;
	return true;
}

int heddle_status_to_errno(__u32 status)
{
	switch (status) {
	case HEDDLE_STATUS_OK:
		return 0;
	case HEDDLE_STATUS_BAD_PACKET:
		return -EINVAL;
	case HEDDLE_STATUS_READ_FAULT:
	case HEDDLE_STATUS_WRITE_FAULT:
	case HEDDLE_STATUS_FETCH_FAULT:
	case HEDDLE_STATUS_MISALIGNED:
		return -EFAULT;
	case HEDDLE_STATUS_ABORTED:
		/* Only the watchdog aborts a single job. */
		return -ETIMEDOUT;
	case HEDDLE_STATUS_CANCELLED:
		return -ECANCELED;
	default:
		return -EIO;
	}
}
