// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Host memory for evicted buffers, and for the copy of VRAM that outlasts a sleep. */
#include <drm/drm_drv.h>
#include <linux/dma-mapping.h>
#include <linux/mm.h>

#include "heddle_device.h"
#include "heddle_pages.h"
#include "uapi/heddle_mmu.h"

#define LARGE_ORDER	get_order(HEDDLE_LARGE_PAGE_SIZE)

/* Such memory belongs to no process, so the OOM killer would pick the wrong one. Leave a part. */
bool heddle_pages_are_available(u64 size)
{
	return (size >> PAGE_SHIFT) + totalram_pages() / 32 <= si_mem_available();
}

/* Large folios are quicker for the mover and the MMU, but not worth waiting for. */
static int fill(struct heddle_pages *host, unsigned long count, gfp_t gfp)
{
	unsigned int order = LARGE_ORDER;

	while (host->count < count) {
		struct folio *folio;

		order = min_t(unsigned int, order, ilog2(count - host->count));
		folio = folio_alloc(gfp | (order ? __GFP_NORETRY : __GFP_RETRY_MAYFAIL), order);
		if (!folio && !order)
			return -ENOMEM;
		if (!folio) {
			order /= 2;
			continue;
		}

		for (long i = 0; i < folio_nr_pages(folio); i++)
			host->pages[host->count++] = folio_page(folio, i);
		cond_resched();
	}
	return 0;
}

static void unmap(struct heddle_dma *dma)
{
	struct heddle_pages *host = container_of(dma, struct heddle_pages, dma);

	dma_unmap_sgtable(host->hdev->drm.dev, &host->sgt, DMA_BIDIRECTIONAL, 0);
}

static int map(struct heddle_pages *host)
{
	struct device *dev = host->hdev->drm.dev;
	u64 size = (u64)host->count << PAGE_SHIFT;
	int err, cookie;

	if (!drm_dev_enter(&host->hdev->drm, &cookie))
		return -ENODEV;

	err = sg_alloc_table_from_pages_segment(&host->sgt, host->pages, host->count, 0, size,
						min_t(size_t, dma_max_mapping_size(dev), SZ_2G),
						GFP_KERNEL) ?:
	      dma_map_sgtable(dev, &host->sgt, DMA_BIDIRECTIONAL, 0);
	if (!err)
		heddle_dma_track(&host->hdev->mappings, &host->dma, unmap);

	drm_dev_exit(cookie);
	return err ?: heddle_spans_from_sgt(&host->spans, &host->sgt, size);
}

/* Fills @pages, and maps them for the card. On failure @host is none. */
int heddle_pages_alloc(struct heddle_pages *host, struct heddle_device *hdev, struct page **pages,
		       unsigned long count, bool zeroed)
{
	int err;

	if (!heddle_pages_are_available((u64)count << PAGE_SHIFT))
		return -ENOMEM;

	*host = (struct heddle_pages){ .hdev = hdev, .pages = pages };
	err = fill(host, count, GFP_USER | __GFP_NOWARN | (zeroed ? __GFP_ZERO : 0)) ?: map(host);
	if (err)
		heddle_pages_free(host);

	return err;
}

void heddle_pages_free(struct heddle_pages *host)
{
	if (!host->hdev)
		return;

	heddle_dma_release(&host->hdev->mappings, &host->dma);
	heddle_spans_fini(&host->spans);
	sg_free_table(&host->sgt);

	for (unsigned long i = 0; i < host->count;) {
		struct folio *folio = page_folio(host->pages[i]);

		i += folio_nr_pages(folio);
		folio_put(folio);
	}
	*host = (struct heddle_pages){};
}
