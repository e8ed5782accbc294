/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_DMA_H
#define HEDDLE_DMA_H

#include <linux/list.h>

struct heddle_device;

/**
 * struct heddle_dma - host memory that is mapped for the card; zeroed, it is none
 * @link: in heddle_device.dma_list
 * @unmap: ends the mapping. It is called once, and is NULL afterwards.
 */
struct heddle_dma {
	struct list_head link;
	void (*unmap)(struct heddle_dma *dma);
};

/* Call this within the same drm_dev_enter() section as made the mapping. */
void heddle_dma_track(struct heddle_device *hdev, struct heddle_dma *dma,
		      void (*unmap)(struct heddle_dma *dma));
void heddle_dma_release(struct heddle_device *hdev, struct heddle_dma *dma);
void heddle_dma_release_all(struct heddle_device *hdev);

#endif
