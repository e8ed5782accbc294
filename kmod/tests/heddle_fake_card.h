/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_FAKE_CARD_H
#define HEDDLE_FAKE_CARD_H

#include "kmod/core/heddle_hw.h"

#define FAKE_MAX_SCRUBS	16

struct kunit;

/**
 * struct fake_card - registers that act at once, unless a test has broken them
 * @hw: what the code under test is given
 * @regs: the values of those below the progress counters; see fake_reg()
 * @sram: the start of SRAM
 * @boot_state: the state that HEDDLE_CP_RUN leads to
 * @deaf: the mailbox and the MMU never answer
 * @scrub_result: the state that a scrub leads to
 * @scrub_count: how many scrubs were started
 * @scrubs: the first of them
 */
struct fake_card {
	struct heddle_hw hw;
	u64 regs[HEDDLE_REG_PROGRESS(0) / 8];
	u64 sram[4];
	u64 boot_state;
	bool deaf;
	u64 scrub_result;
	unsigned int scrub_count;
	struct {
		u64 offset;
		u64 size;
	} scrubs[FAKE_MAX_SCRUBS];
};

static inline u64 *fake_reg(struct fake_card *card, u32 reg)
{
	return &card->regs[reg / 8];
}

/* A card whose firmware is ready. It lasts as long as @test. */
struct fake_card *heddle_fake_card(struct kunit *test);

#endif
