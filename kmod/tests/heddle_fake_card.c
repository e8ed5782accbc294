// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <kunit/test.h>

#include "heddle_fake_card.h"

static struct fake_card *to_fake_card(struct heddle_hw *hw)
{
	return container_of(hw, struct fake_card, hw);
}

static u64 fake_read(struct heddle_hw *hw, u32 reg)
{
	return *fake_reg(to_fake_card(hw), reg);
}

static void start_scrub(struct fake_card *card, u64 size)
{
	if (card->scrub_count < FAKE_MAX_SCRUBS) {
		card->scrubs[card->scrub_count].offset = *fake_reg(card, HEDDLE_REG_SCRUB_OFFSET);
		card->scrubs[card->scrub_count].size = size;
	}
	card->scrub_count++;
	*fake_reg(card, HEDDLE_REG_SCRUB_STATE) = card->scrub_result;
}

static void fake_write(struct heddle_hw *hw, u32 reg, u64 value)
{
	struct fake_card *card = to_fake_card(hw);
	u64 *state = fake_reg(card, HEDDLE_REG_FW_STATE);

	if (reg >= HEDDLE_REG_SRAM) {
		if (*state == HEDDLE_FW_STOPPED && reg - HEDDLE_REG_SRAM < sizeof(card->sram))
			card->sram[(reg - HEDDLE_REG_SRAM) / 8] = value;
		return;
	}

	*fake_reg(card, reg) = value;
	if (reg == HEDDLE_REG_CP_CONTROL)
		*state = value == HEDDLE_CP_RUN ? card->boot_state : HEDDLE_FW_STOPPED;
	else if (reg == HEDDLE_REG_MBOX_REQUEST && !card->deaf && *state == HEDDLE_FW_READY)
		*fake_reg(card, HEDDLE_REG_MBOX_REPLY) = value;
	else if (reg == HEDDLE_REG_MMU_FLUSH && !card->deaf)
		*fake_reg(card, HEDDLE_REG_MMU_FLUSHED) = value;
	else if (reg == HEDDLE_REG_SCRUB_SIZE)
		start_scrub(card, value);
}

static int fake_wait(struct heddle_hw *hw, bool (*done)(struct heddle_hw *hw))
{
	return done(hw) ? 0 : -ETIMEDOUT;
}

static const struct heddle_hw_ops fake_ops = {
	.read = fake_read,
	.write = fake_write,
	.wait = fake_wait,
};

struct fake_card *heddle_fake_card(struct kunit *test)
{
	struct fake_card *card = kunit_kzalloc(test, sizeof(*card), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, card);
	card->hw.ops = &fake_ops;
	card->boot_state = HEDDLE_FW_READY;
	card->scrub_result = HEDDLE_SCRUB_DONE;
	*fake_reg(card, HEDDLE_REG_FW_STATE) = HEDDLE_FW_READY;
	return card;
}
