/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The card's register sequences. They fall into four groups: the firmware's
 * (stop, boot and the mailbox), the flush, the scrub and the move. The caller
 * serialises the calls within each group.
 *
 * Those that return int give 0, an error of ops->wait, or -EIO if the card
 * refused or its firmware crashed.
 */
#ifndef HEDDLE_HW_H
#define HEDDLE_HW_H

#include "heddle_fw_image.h"
#include "uapi/heddle_regs.h"

struct heddle_hw;

/**
 * struct heddle_hw_ops - how to reach the registers
 * @read: reads one
 * @write: writes one, after all earlier writes to memory
 * @wait: polls @done until it holds. Returns 0, or a negative errno on giving up.
 * @begin: optional: keeps the card from being reset during a scrub
 * @end: undoes @begin
 */
struct heddle_hw_ops {
	__u64 (*read)(struct heddle_hw *hw, __u32 reg);
	void (*write)(struct heddle_hw *hw, __u32 reg, __u64 value);
	int (*wait)(struct heddle_hw *hw, bool (*done)(struct heddle_hw *hw));
	void (*begin)(struct heddle_hw *hw);
	void (*end)(struct heddle_hw *hw);
};

/**
 * struct heddle_hw - a card; zero it, set @ops, and embed it in its owner
 * @ops: the owner's callbacks
 * @request: the last value written to HEDDLE_REG_MBOX_REQUEST
 * @flush: the last value written to HEDDLE_REG_MMU_FLUSH
 * @may_be_scrubbing: a scrub was given up on, and none has ended since
 */
struct heddle_hw {
	const struct heddle_hw_ops *ops;
	__u64 request;
	__u64 flush;
	bool may_be_scrubbing;
};

/* Drops every queue, and waits until no engine touches memory. */
int heddle_hw_stop(struct heddle_hw *hw);
/* Stops the card, then loads and starts @image. -EPROTO if it reports another version. */
int heddle_hw_boot(struct heddle_hw *hw, const struct heddle_fw_image *image);

/* The requests of enum heddle_mbox_command. */
int heddle_hw_queue_create(struct heddle_hw *hw, __u32 queue, __u64 ring_bus_address,
			   __u64 root_table, __u32 priority);
int heddle_hw_queue_destroy(struct heddle_hw *hw, __u32 queue);
int heddle_hw_job_abort(struct heddle_hw *hw, __u32 queue, __u64 job);
int heddle_hw_queue_suspend(struct heddle_hw *hw, __u32 queue);
int heddle_hw_queue_resume(struct heddle_hw *hw, __u32 queue);
int heddle_hw_faults_enable(struct heddle_hw *hw, __u32 queue);
int heddle_hw_fault_resolve(struct heddle_hw *hw, __u32 queue, __u64 number, bool repaired);

/* Waits until no engine holds a translation from before the call. */
int heddle_hw_flush(struct heddle_hw *hw);
/* Zeroes any number of whole pages of VRAM. */
int heddle_hw_scrub(struct heddle_hw *hw, __u64 offset, __u64 size);
/* Waits for a move or scrub that was given up on. Call it before writing a move's list. */
int heddle_hw_move_begin(struct heddle_hw *hw);
/* Runs the mover on a list of struct heddle_move. */
int heddle_hw_move(struct heddle_hw *hw, __u64 list_bus_address, __u32 count);

#endif
