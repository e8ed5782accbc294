/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_MOVER_H
#define HEDDLE_MOVER_H

#include <linux/mutex.h>

struct heddle_device;
struct heddle_move;
struct heddle_spans;

/**
 * struct heddle_mover - the card's DMA engine for the driver's own copies
 * @lock: guards @list, and the engine
 * @list: its descriptors
 * @list_dma: their bus address
 */
struct heddle_mover {
	struct mutex lock; /* see above */
	struct heddle_move *list;
	dma_addr_t list_dma;
};

int heddle_mover_init(struct heddle_device *hdev);

/* One side is VRAM, and the other is on the bus. This copies as much as both have. */
int heddle_mover_copy(struct heddle_device *hdev, const struct heddle_spans *to,
		      const struct heddle_spans *from);
/* The same for the recovery, which has fw_lock and the card to itself. */
int heddle_mover_copy_offline(struct heddle_device *hdev, const struct heddle_spans *to,
			      const struct heddle_spans *from);

/* Fills @list with the next part of a copy, advances @done, and returns the count. */
u32 heddle_mover_describe(struct heddle_move *list, const struct heddle_spans *to,
			  const struct heddle_spans *from, u64 *done);

#endif
