// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Buffers and queues live as long as their files, but the DMA API may be used
 * only while the driver is bound. So each mapping ends at whichever comes first.
 */
#include "heddle_device.h"
#include "heddle_dma.h"

void heddle_dma_track(struct heddle_device *hdev, struct heddle_dma *dma,
		      void (*unmap)(struct heddle_dma *dma))
{
	guard(mutex)(&hdev->dma_lock);

	dma->unmap = unmap;
	list_add(&dma->link, &hdev->dma_list);
}

static void release(struct heddle_dma *dma)
{
	list_del(&dma->link);
	dma->unmap(dma);
	dma->unmap = NULL;
}

void heddle_dma_release(struct heddle_device *hdev, struct heddle_dma *dma)
{
	guard(mutex)(&hdev->dma_lock);

	if (dma->unmap)
		release(dma);
}

/* The card must have been shut down and unplugged. */
void heddle_dma_release_all(struct heddle_device *hdev)
{
	struct heddle_dma *dma, *next;

	guard(mutex)(&hdev->dma_lock);

	list_for_each_entry_safe(dma, next, &hdev->dma_list, link)
		release(dma);
}
