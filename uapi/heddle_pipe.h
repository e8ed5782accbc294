/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Pipes, as the runtime passes them to the builtin library. A pipe argument is
 * the device address of a struct heddle_pipe, which a ring of packets follows.
 *
 * Each end counts packets since the pipe was made, and never goes back:
 *
 *   reading.settled <= reading.reserved <= writing.settled <= writing.reserved
 *	<= reading.settled + capacity
 */
#ifndef HEDDLE_PIPE_H
#define HEDDLE_PIPE_H

#include "heddle_types.h"

#define HEDDLE_MAX_PIPE_PACKETS		(1U << 31)

/**
 * struct heddle_pipe_end - how far the readers, or the writers, have got
 * @reserved: packets that they have taken in hand
 * @committed: how many of those they are done with, in any order
 * @settled: @committed, when it last equalled @reserved; the other end may use these
 */
struct heddle_pipe_end {
	__u64 reserved;
	__u64 committed;
	__u64 settled;
};

/**
 * struct heddle_pipe - the start of a pipe
 * @reading: starts at zero
 * @writing: likewise
 * @packet_size: bytes from one packet to the next
 * @capacity: in packets, at most HEDDLE_MAX_PIPE_PACKETS
 * @pad: zero; aligns the packets for any type
 */
struct heddle_pipe {
	struct heddle_pipe_end reading;
	struct heddle_pipe_end writing;
	__u32 packet_size;
	__u32 capacity;
	__u64 pad[9];
};

HEDDLE_ASSERT_SIZE(heddle_pipe, 128);

#endif
