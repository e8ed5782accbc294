// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/bsearch.h>
#include <linux/mm.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>

#include "heddle_spans.h"

int heddle_spans_init(struct heddle_spans *spans, unsigned int most, bool on_bus)
{
	*spans = (struct heddle_spans){
		.items = kvcalloc(most, sizeof(*spans->items), GFP_KERNEL_ACCOUNT),
		.on_bus = on_bus,
	};
	return spans->items ? 0 : -ENOMEM;
}

void heddle_spans_fini(struct heddle_spans *spans)
{
	kvfree(spans->items);
	*spans = (struct heddle_spans){};
}

u64 heddle_spans_size(const struct heddle_spans *spans)
{
	const struct heddle_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;

	return last ? last->start + last->size : 0;
}

void heddle_spans_append(struct heddle_spans *spans, u64 address, u64 size)
{
	struct heddle_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
	struct heddle_span next = { heddle_spans_size(spans), address, size };

	if (last && last->address + last->size == address)
		last->size += size;
	else
		spans->items[spans->count++] = next;
}

int heddle_spans_from_sgt(struct heddle_spans *spans, struct sg_table *sgt, u64 size)
{
	struct scatterlist *sg;
	unsigned int i;

	if (heddle_spans_init(spans, sgt->nents, true))
		return -ENOMEM;

	for_each_sgtable_dma_sg(sgt, sg, i) {
		if (!sg_dma_len(sg) || !PAGE_ALIGNED(sg_dma_address(sg) | sg_dma_len(sg)))
			return -EINVAL;

		heddle_spans_append(spans, sg_dma_address(sg), sg_dma_len(sg));
	}
	return heddle_spans_size(spans) < size ? -EINVAL : 0;
}

static int compare_offset_to_span(const void *key, const void *element)
{
	const struct heddle_span *span = element;
	const u64 *offset = key;

	if (*offset < span->start)
		return -1;

	return *offset - span->start >= span->size;
}

u64 heddle_spans_find(const struct heddle_spans *spans, u64 offset, u64 *size)
{
	const struct heddle_span *span = bsearch(&offset, spans->items, spans->count,
						 sizeof(*span), compare_offset_to_span);
	u64 skipped = offset - span->start;

	*size = min(*size, span->size - skipped);
	return span->address + skipped;
}
