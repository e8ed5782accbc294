/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the card tells a tool about a launch.
 *
 * A launch that names a tool runs on the interpreter, one work-group at a time.
 * If all are resident and one runs for long, they take turns.
 * Its packet points to a struct heddle_inspection, which the tool's rows follow.
 */
#ifndef HEDDLE_INSPECTION_H
#define HEDDLE_INSPECTION_H

#include "heddle_packets.h"

#define HEDDLE_MAX_INSPECTED_CODE	(4U << 20)

/* What a warp's time goes on. X(name, key, description) */
#define HEDDLE_STALL_LIST(X)							\
	X(NONE,		"issuing",	"issuing instructions")			\
	X(SCHEDULER,	"scheduler",	"waiting for other warps' instructions") \
	X(ARITHMETIC,	"arithmetic",	"waiting for arithmetic")		\
	X(BRANCH,	"branch",	"waiting for a branch")			\
	X(GLOBAL,	"global_memory", "waiting for global memory")		\
	X(LOCAL,	"local_memory",	"waiting for local memory")		\
	X(BARRIER,	"barrier",	"waiting at a barrier")			\
	X(START,	"start",	"starting work-groups")

#define HEDDLE_STALL_ENUMERATOR(name, key, description) HEDDLE_STALL_##name,

enum heddle_stall {
	HEDDLE_STALL_LIST(HEDDLE_STALL_ENUMERATOR)
	HEDDLE_STALL_COUNT
};

/**
 * struct heddle_traffic - an instruction's accesses to one kind of memory
 * @requests: accesses by a warp
 * @transactions: sectors of 32 bytes; for local memory, passes through the banks
 * @ideal: how many would have done, had the lanes' addresses been adjacent
 */
struct heddle_traffic {
	__u64 requests;
	__u64 transactions;
	__u64 ideal;
};

/**
 * struct heddle_counters - totals that add up over instructions and launches
 * @instructions: runs by a warp
 * @lanes: the active lanes of those runs
 * @branches: runs of a conditional branch
 * @divergent_branches: those that split their lanes
 * @flops: floating-point operations; a fused multiply-add is two
 * @global: global, constant and image memory, and private arrays
 * @local: local memory
 * @stall_cycles: modelled cycles of warps, by enum heddle_stall
 * @time_ps: its share of the launch's modelled time
 *
 * All but the last two are exact.
 */
struct heddle_counters {
	__u64 instructions;
	__u64 lanes;
	__u64 branches;
	__u64 divergent_branches;
	__u64 flops;
	struct heddle_traffic global;
	struct heddle_traffic local;
	__u64 stall_cycles[HEDDLE_STALL_COUNT];
	__u64 time_ps;
};

/**
 * struct heddle_profile_row - the profiler's row for an instruction that ran
 * @pc: its offset in the code
 * @width: the bytes that each lane accesses
 * @stride: bytes from one lane's address to the next's, in its first wasteful request
 * @counters: what it did
 */
struct heddle_profile_row {
	__u32 pc;
	__u32 width;
	__s64 stride;
	struct heddle_counters counters;
};

/* What keeps more work-groups off a compute unit. X(name, description) */
#define HEDDLE_LIMIT_LIST(X)				\
	X(ITEMS,	"resident work-items")		\
	X(GROUPS,	"resident work-groups")		\
	X(REGISTERS,	"registers")			\
	X(LOCAL,	"local memory")			\
	X(LAUNCH,	"the number of work-groups")

#define HEDDLE_LIMIT_ENUMERATOR(name, description) HEDDLE_LIMIT_##name,

enum heddle_limit {
	HEDDLE_LIMIT_LIST(HEDDLE_LIMIT_ENUMERATOR)
	HEDDLE_LIMIT_COUNT
};

/**
 * struct heddle_launch_profile - the model's view of a whole launch
 * @cost_ns: its duration, with the fetch and completion that no row has
 * @dram_bytes: its traffic beyond the caches
 * @registers: of a work-item
 * @resident_warps: on a compute unit
 * @limit: an enum heddle_limit
 * @host_transactions: the global transactions that were to host memory; it saturates
 */
struct heddle_launch_profile {
	__u64 cost_ns;
	__u64 dram_bytes;
	__u32 registers;
	__u32 resident_warps;
	__u32 limit;
	__u32 host_transactions;
};

#define HEDDLE_INSPECTION_SINK_SIZE	4096

/**
 * struct heddle_inspection - a tool's exchange with the card
 * @program: names the program to the debugger; the card only passes it on
 * @row_count: the rows that the card has written
 * @is_incomplete: the rows, or the checker's memory, ran out
 * @profile: written by the profiler
 * @zeros: the checker sends stray reads here...
 * @sink: ...and stray writes here
 *
 * It starts zeroed, but for @program. A row is a struct heddle_profile_row, or a
 * struct heddle_finding.
 */
struct heddle_inspection {
	__u64 program;
	__u32 row_count;
	__u32 is_incomplete;
	struct heddle_launch_profile profile;
	__u8 zeros[HEDDLE_INSPECTION_SINK_SIZE];
	__u8 sink[HEDDLE_INSPECTION_SINK_SIZE];
};

#endif
