/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The devcoredump that the driver leaves after a hang: a header, then its queues.
 *
 * Both structures may grow at the end, so step by the sizes that the header
 * gives. Text is padded with NULs, and need not end with one.
 */
#ifndef HEDDLE_DUMP_H
#define HEDDLE_DUMP_H

#include "heddle_regs.h"
#include "heddle_types.h"

#define HEDDLE_DUMP_MAGIC		0x50444448	/* "HDDP" */
#define HEDDLE_DUMP_VERSION		1

/**
 * struct heddle_dump_header - the card
 * @magic: HEDDLE_DUMP_MAGIC
 * @version: HEDDLE_DUMP_VERSION; it changes only if older readers would go wrong
 * @header_size: where the first queue starts
 * @queue_size: the size of each
 * @queue_count: how many follow
 * @pad: zero
 * @time_ns: CLOCK_REALTIME
 * @hardware_version: major << 16 | minor
 * @firmware_version: major << 16 | minor
 * @firmware_state: HEDDLE_REG_FW_STATE
 * @crash_pc: HEDDLE_REG_FW_CRASH_PC
 * @mailbox_command: HEDDLE_REG_MBOX_COMMAND
 * @mailbox_request: HEDDLE_REG_MBOX_REQUEST
 * @mailbox_reply: HEDDLE_REG_MBOX_REPLY
 * @device: the card's PCI address
 * @reason: what the driver saw
 */
struct heddle_dump_header {
	__u32 magic;
	__u32 version;
	__u32 header_size;
	__u32 queue_size;
	__u32 queue_count;
	__u32 pad;
	__u64 time_ns;
	__u32 hardware_version;
	__u32 firmware_version;
	__u64 firmware_state;
	__u64 crash_pc;
	__u64 mailbox_command;
	__u64 mailbox_request;
	__u64 mailbox_reply;
	char device[16];
	char reason[64];
};

HEDDLE_ASSERT_SIZE(heddle_dump_header, 160);

/* The queue's oldest job is the one that hung. */
#define HEDDLE_DUMP_GUILTY		0x1

/**
 * struct heddle_dump_queue - one queue
 * @index: the firmware's name for it
 * @priority: 0 (low) to 2 (high)
 * @flags: HEDDLE_DUMP_* flags
 * @pid: the process that opened its file
 * @process: that process's name
 * @submitted: jobs that the driver has put on the ring
 * @reaped: jobs that it has taken off, and so the number of the oldest
 * @completed: the firmware's count on the ring
 * @progress: HEDDLE_REG_PROGRESS
 * @commands: the device address of the oldest job's packets, or 0 if there is none
 * @commands_size: their size
 * @command: HEDDLE_REG_COMMAND
 */
struct heddle_dump_queue {
	__u32 index;
	__u32 priority;
	__u32 flags;
	__u32 pid;
	char process[16];
	__u64 submitted;
	__u64 reaped;
	__u64 completed;
	__u64 progress;
	__u64 commands;
	__u64 commands_size;
	__u64 command[HEDDLE_COMMAND_WORDS];
};

HEDDLE_ASSERT_SIZE(heddle_dump_queue, 336);

#endif
