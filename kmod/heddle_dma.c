// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Buffers and queues live as long as their files, but the DMA API may be used
 * only while the driver is bound. So each mapping ends at whichever comes first.
 */
#include "heddle_dma.h"

void heddle_dma_track(struct heddle_dma_list *list, struct heddle_dma *dma,
		      void (*unmap)(struct heddle_dma *dma))
{
	guard(mutex)(&list->lock);

	dma->unmap = unmap;
	list_add(&dma->link, &list->entries);
}

static void release(struct heddle_dma *dma)
{
	list_del(&dma->link);
	dma->unmap(dma);
	dma->unmap = NULL;
}

void heddle_dma_release(struct heddle_dma_list *list, struct heddle_dma *dma)
{
	guard(mutex)(&list->lock);

	if (dma->unmap)
		release(dma);
}

/* The card must have been shut down and unplugged. */
void heddle_dma_release_all(struct heddle_dma_list *list)
{
	struct heddle_dma *dma, *next;

	guard(mutex)(&list->lock);

	list_for_each_entry_safe(dma, next, &list->entries, link)
		release(dma);
}
