/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_TABLES_H
#define HEDDLE_TABLES_H

#include <linux/mutex.h>

#include "core/heddle_pt.h"

struct heddle_device;
struct heddle_file;
struct heddle_spans;

/**
 * struct heddle_tables - a file's page tables, in the card's VRAM
 * @file: the owner
 * @lock: guards the rest; it nests in reservations
 * @pt: the tree
 * @count: how many tables it has
 * @is_starved: the latest table could not be had for lack of free VRAM
 */
struct heddle_tables {
	struct heddle_file *file;
	struct mutex lock; /* see above */
	struct heddle_pt pt;
	unsigned int count;
	bool is_starved;
};

int heddle_tables_init(struct heddle_tables *tables, struct heddle_file *file);
void heddle_tables_fini(struct heddle_tables *tables);
/* How many tables one file may have. */
unsigned int heddle_tables_limit(const struct heddle_device *hdev);

/*
 * These change nothing if they fail, and have flushed the MMU if they succeed.
 * After -ENOSPC, unlock all reservations and ask heddle_tables_retry().
 */
int heddle_tables_map(struct heddle_tables *tables, u64 address, u64 size,
		      const struct heddle_spans *spans, u64 offset, u32 bind_flags);
int heddle_tables_unmap(struct heddle_tables *tables, u64 address, u64 size);
/* As heddle_pt_hold() and heddle_pt_release(). */
int heddle_tables_hold(struct heddle_tables *tables, u64 address, u64 *vram_offset);
void heddle_tables_release(struct heddle_tables *tables, u64 address);

bool heddle_tables_retry(struct heddle_tables *tables, int *err, u64 *room);

/* These two are for use within an access, or by the recovery. */
void heddle_store_entry(struct heddle_device *hdev, u64 vram_offset, u64 entry);
int heddle_flush_mmu(struct heddle_device *hdev);

#endif
