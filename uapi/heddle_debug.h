/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The card's debug port, which bypasses the guest as a JTAG probe would.
 *
 * For each launch with the debugger, the card connects to the abstract
 * SOCK_SEQPACKET socket that its option "debugger" names, and stops before the
 * first instruction. At each stop it sends an event, and answers requests until
 * it is resumed. It hangs up when the launch ends, and runs on if the debugger
 * does. Work-items are named by their linear local id.
 */
#ifndef HEDDLE_DEBUG_H
#define HEDDLE_DEBUG_H

#include "heddle_isa.h"
#include "heddle_packets.h"

enum heddle_stop {
	HEDDLE_STOP_LAUNCH,
	HEDDLE_STOP_BREAKPOINT,
	HEDDLE_STOP_STEP,
	HEDDLE_STOP_INTERRUPT,
	HEDDLE_STOP_FAULT,
};

/**
 * struct heddle_debug_event - why the work-group has stopped
 * @reason: an enum heddle_stop
 * @item: the work-item that caused it
 * @status: of a fault, an enum heddle_status
 * @items: in the work-group
 * @address: of a fault
 * @program: from the launch's struct heddle_inspection
 * @code: the launch's
 * @entry: likewise
 * @group_id: of the work-group
 */
struct heddle_debug_event {
	__u32 reason;
	__u32 item;
	__u32 status;
	__u32 items;
	__u64 address;
	__u64 program;
	__u64 code;
	__u64 entry;
	__u64 group_id[3];
};

enum heddle_debug_command {
	/* These are answered with a struct heddle_debug_warp... */
	HEDDLE_DEBUG_READ_WARP,
	HEDDLE_DEBUG_WRITE_REGISTER,	/* @address is its number */
	/* ...and these with the request, whose @size is now what could be moved. */
	HEDDLE_DEBUG_READ_MEMORY,
	HEDDLE_DEBUG_WRITE_MEMORY,
	/* The rest have no answer. */
	HEDDLE_DEBUG_SET_BREAKPOINT,
	HEDDLE_DEBUG_CLEAR_BREAKPOINT,
	HEDDLE_DEBUG_CONTINUE,
	HEDDLE_DEBUG_STEP,		/* until the work-item has run one instruction */
	HEDDLE_DEBUG_STEP_ALONE,	/* and meanwhile pass over breakpoints */
	HEDDLE_DEBUG_GO_ON,		/* as it was going before this stop */
	HEDDLE_DEBUG_INTERRUPT,		/* the only one to send while the card runs */
};

#define HEDDLE_DEBUG_DATA_SIZE		512

/**
 * struct heddle_debug_request - from the debugger
 * @command: an enum heddle_debug_command
 * @item: whose registers or memory, or which one to step
 * @address: a device address
 * @size: bytes of @data
 * @data: to write, or that were read
 */
struct heddle_debug_request {
	__u32 command;
	__u32 item;
	__u64 address;
	__u64 size;
	__u8 data[HEDDLE_DEBUG_DATA_SIZE];
};

/* x0 to x31, then f0 to f31. */
#define HEDDLE_DEBUG_REGISTERS		64

/**
 * struct heddle_debug_lane - a work-item
 * @registers: its registers
 * @pc: the address of its next instruction
 * @global_id: its id in the range
 * @local_id: and in the work-group
 */
struct heddle_debug_lane {
	__u64 registers[HEDDLE_DEBUG_REGISTERS];
	__u64 pc;
	__u64 global_id[3];
	__u64 local_id[3];
};

/**
 * struct heddle_debug_warp - a warp
 * @live: the lanes that have begun and not ended
 * @active: those that run its next instruction
 * @lanes: of those that are live
 */
struct heddle_debug_warp {
	__u32 live;
	__u32 active;
	struct heddle_debug_lane lanes[HEDDLE_WARP_SIZE];
};

#endif
