/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Where the card finds memory that may lie in many pieces. */
#ifndef HEDDLE_SPANS_H
#define HEDDLE_SPANS_H

#include <linux/types.h>

struct sg_table;

/**
 * struct heddle_span - a contiguous part of an allocation or buffer
 * @start: where in the whole it starts
 * @address: its VRAM offset or bus address
 * @size: its length
 */
struct heddle_span {
	u64 start;
	u64 address;
	u64 size;
};

/**
 * struct heddle_spans - all the parts; zeroed, there are none
 * @items: in order
 * @count: how many there are
 * @on_bus: their addresses are bus addresses, and not VRAM offsets
 */
struct heddle_spans {
	struct heddle_span *items;
	unsigned int count;
	bool on_bus;
};

/* Makes room for @most calls of heddle_spans_append(). */
int heddle_spans_init(struct heddle_spans *spans, unsigned int most, bool on_bus);
void heddle_spans_append(struct heddle_spans *spans, u64 address, u64 size);
/* Fails with -EINVAL unless @sgt is whole pages, at least @size bytes: an exporter may be odd. */
int heddle_spans_from_sgt(struct heddle_spans *spans, struct sg_table *sgt, u64 size);
void heddle_spans_fini(struct heddle_spans *spans);

u64 heddle_spans_size(const struct heddle_spans *spans);
/* The address of the byte at @offset. Cuts @size down to what is contiguous from there. */
u64 heddle_spans_find(const struct heddle_spans *spans, u64 offset, u64 *size);

#endif
