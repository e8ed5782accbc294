/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_DMA_H
#define HEDDLE_DMA_H

#include <linux/list.h>
#include <linux/mutex.h>

/**
 * struct heddle_dma - something that must end when the driver is unbound; zeroed, it is none
 * @link: in its list
 * @unmap: ends it. It is called once, and is NULL afterwards.
 */
struct heddle_dma {
	struct list_head link;
	void (*unmap)(struct heddle_dma *dma);
};

/**
 * struct heddle_dma_list - several of those
 * @lock: guards @entries, and is held for each call of an unmap
 * @entries: struct heddle_dma
 */
struct heddle_dma_list {
	struct mutex lock; /* see above */
	struct list_head entries;
};

/* Call this within the same drm_dev_enter() section as made the mapping. */
void heddle_dma_track(struct heddle_dma_list *list, struct heddle_dma *dma,
		      void (*unmap)(struct heddle_dma *dma));
void heddle_dma_release(struct heddle_dma_list *list, struct heddle_dma *dma);
void heddle_dma_release_all(struct heddle_dma_list *list);

#endif
