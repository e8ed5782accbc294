// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * What core/heddle_pt.c needs from the kernel: VRAM for tables, and the card.
 *
 * Tables are made under reservations, where evicting for them could deadlock. So
 * they take only VRAM that is free, of which buffers leave a part. If even that
 * runs out, the caller drops its locks, makes room and tries again.
 */
#include <drm/drm_drv.h>
#include <linux/delay.h>
#include <linux/io.h>

#include "heddle_access.h"
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_recovery.h"
#include "heddle_tables.h"

#define FIRST_ROOM	SZ_64K
#define ROOM_ATTEMPTS	5
/* A file may have this many tables however many the others have. */
#define ASSURED_TABLES	32

struct heddle_table {
	struct heddle_pt_table base;
	struct list_head blocks;
};

static struct heddle_tables *to_tables(struct heddle_pt *pt)
{
	return container_of(pt, struct heddle_tables, pt);
}

/* Tables cannot be evicted, so one file's may not fill a small card. */
unsigned int heddle_tables_limit(const struct heddle_device *hdev)
{
	return min_t(u64, DRM_HEDDLE_MAX_TABLES, hdev->info.vram_size / 2 / HEDDLE_PAGE_SIZE);
}

/* Nor may several files' together. */
static bool is_at_limit(const struct heddle_tables *tables)
{
	struct heddle_device *hdev = tables->file->hdev;
	u64 of_all = PFN_PHYS(atomic_read(&hdev->table_count));

	return tables->count == heddle_tables_limit(hdev) ||
	       (tables->count >= ASSURED_TABLES && of_all >= hdev->info.vram_size / 4 * 3);
}

static struct heddle_pt_table *alloc_table(struct heddle_pt *pt)
{
	struct heddle_tables *tables = to_tables(pt);
	struct heddle_device *hdev = tables->file->hdev;
	struct heddle_table *table;
	int err;

	tables->is_starved = false;
	if (is_at_limit(tables))
		return NULL;

	table = kvzalloc(sizeof(*table), GFP_KERNEL_ACCOUNT);
	if (!table)
		return NULL;

	INIT_LIST_HEAD(&table->blocks);
	err = heddle_vram_alloc(&hdev->vram, HEDDLE_PAGE_SIZE, &table->blocks);
	if (err) {
		tables->is_starved = err == -ENOSPC;
		kvfree(table);
		return NULL;
	}

	table->base.vram_offset =
		list_first_entry(&table->blocks, struct heddle_vram_block, link)->node.start;
	tables->count++;
	atomic_inc(&hdev->table_count);
	return &table->base;
}

static void free_table(struct heddle_pt *pt, struct heddle_pt_table *base)
{
	struct heddle_table *table = container_of(base, struct heddle_table, base);
	struct heddle_tables *tables = to_tables(pt);

	heddle_vram_free(&tables->file->hdev->vram, &table->blocks);
	kvfree(table);
	tables->count--;
	atomic_dec(&tables->file->hdev->table_count);
}

void heddle_store_entry(struct heddle_device *hdev, u64 vram_offset, u64 entry)
{
	int cookie;

	if (!drm_dev_enter(&hdev->drm, &cookie))
		return;

	writeq_relaxed(entry, hdev->vram_io + vram_offset);
	/* The BAR is write-combined, and the entry must land before the next, or a job. */
	wmb();
	drm_dev_exit(cookie);
}

int heddle_flush_mmu(struct heddle_device *hdev)
{
	guard(mutex)(&hdev->flush_lock);
	return heddle_hw_flush(&hdev->hw);
}

static void write_entry(struct heddle_pt *pt, u64 vram_offset, u64 entry)
{
	struct heddle_device *hdev = to_tables(pt)->file->hdev;

	heddle_access_begin(hdev);
	heddle_store_entry(hdev, vram_offset, entry);
	heddle_access_end(hdev);
}

static void flush_tables(struct heddle_pt *pt)
{
	struct heddle_device *hdev = to_tables(pt)->file->hdev;
	int err;

	heddle_access_begin(hdev);
	err = heddle_flush_mmu(hdev);
	heddle_access_end(hdev);

	/* Memory is about to be reused, so engines that will not let go must be stopped. */
	if (err)
		heddle_recover_and_wait(hdev, "an MMU flush did not finish");
}

static const struct heddle_pt_ops heddle_pt_ops = {
	.alloc_table = alloc_table,
	.free_table = free_table,
	.write_entry = write_entry,
	.flush = flush_tables,
};

/* Ends a change. @err is that of core/heddle_pt.c, which knows only -ENOMEM. */
static int finish(struct heddle_tables *tables, int err)
{
	heddle_pt_flush(&tables->pt);
	return err && tables->is_starved ? -ENOSPC : err;
}

/**
 * heddle_tables_retry() - makes room for tables after -ENOSPC
 * @tables: the tables
 * @err: how the attempt ended; it never stays -ENOSPC
 * @room: zero at first. Each attempt asks for twice as much.
 *
 * Return: whether to try again.
 */
bool heddle_tables_retry(struct heddle_tables *tables, int *err, u64 *room)
{
	if (*err != -ENOSPC)
		return false;

	*room = *room ? 2 * *room : FIRST_ROOM;
	*err = heddle_bo_make_room(tables->file, *room);
	/* TTM passes over buffers that are locked just now. */
	for (int attempt = 1; *err == -ENOMEM && attempt < ROOM_ATTEMPTS; attempt++) {
		msleep(20 << attempt);
		*err = heddle_bo_make_room(tables->file, *room);
	}
	return !*err;
}

int heddle_tables_map(struct heddle_tables *tables, u64 address, u64 size,
		      const struct heddle_spans *spans, u64 offset, u32 bind_flags)
{
	struct heddle_pt_run run = {
		.flags = HEDDLE_PTE_READ | (spans->on_bus ? HEDDLE_PTE_HOST : 0) |
			 (bind_flags & DRM_HEDDLE_BIND_WRITE ? HEDDLE_PTE_WRITE : 0) |
			 (bind_flags & DRM_HEDDLE_BIND_EXEC ? HEDDLE_PTE_EXEC : 0),
	};

	guard(mutex)(&tables->lock);

	/* The first pass allocates, and the second cannot fail. */
	for (int pass = 0; pass < 2; pass++) {
		for (u64 done = 0; done < size; done += run.size) {
			run.va = address + done;
			run.size = size - done;
			run.address = heddle_spans_find(spans, offset + done, &run.size);
			if (pass) {
				heddle_pt_map(&tables->pt, &run);
			} else if (heddle_pt_prepare_map(&tables->pt, &run)) {
				heddle_pt_trim(&tables->pt, address, size);
				return finish(tables, -ENOMEM);
			}
		}
	}
	return finish(tables, 0);
}

/* No large page straddles two mappings, so for a whole one this cannot fail. */
int heddle_tables_unmap(struct heddle_tables *tables, u64 address, u64 size)
{
	int err;

	guard(mutex)(&tables->lock);

	err = heddle_pt_prepare_unmap(&tables->pt, address, size);
	if (!err)
		heddle_pt_unmap(&tables->pt, address, size);

	return finish(tables, err);
}

int heddle_tables_hold(struct heddle_tables *tables, u64 address, u64 *vram_offset)
{
	guard(mutex)(&tables->lock);
	return finish(tables, heddle_pt_hold(&tables->pt, address, vram_offset));
}

void heddle_tables_release(struct heddle_tables *tables, u64 address)
{
	guard(mutex)(&tables->lock);
	heddle_pt_release(&tables->pt, address);
	finish(tables, 0);
}

int heddle_tables_init(struct heddle_tables *tables, struct heddle_file *file)
{
	u64 room = 0;
	int err;

	tables->file = file;
	mutex_init(&tables->lock);
	do {
		err = finish(tables, heddle_pt_init(&tables->pt, &heddle_pt_ops));
	} while (heddle_tables_retry(tables, &err, &room));

	return err;
}

/* No queue may use them any more. This also follows a failed heddle_tables_init(). */
void heddle_tables_fini(struct heddle_tables *tables)
{
	if (tables->pt.root)
		heddle_pt_fini(&tables->pt);
	mutex_destroy(&tables->lock);
}
