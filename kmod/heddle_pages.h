/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_PAGES_H
#define HEDDLE_PAGES_H

#include <linux/scatterlist.h>

#include "heddle_dma.h"
#include "heddle_spans.h"

struct heddle_device;

/**
 * struct heddle_pages - host memory that stands in for VRAM; zeroed, it is none
 * @hdev: the card that it is mapped for
 * @pages: the caller's array
 * @count: how much of that is filled
 * @sgt: runs of the pages
 * @dma: their mapping
 * @spans: where the card finds them
 */
struct heddle_pages {
	struct heddle_device *hdev;
	struct page **pages;
	unsigned long count;
	struct sg_table sgt;
	struct heddle_dma dma;
	struct heddle_spans spans;
};

bool heddle_pages_are_available(u64 size);
int heddle_pages_alloc(struct heddle_pages *host, struct heddle_device *hdev, struct page **pages,
		       unsigned long count, bool zeroed);
void heddle_pages_free(struct heddle_pages *host);

#endif
