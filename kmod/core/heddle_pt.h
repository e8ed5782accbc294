/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The page tables of one address space. The caller serialises all calls.
 *
 * A change has three steps:
 *
 * 1. heddle_pt_prepare_map() or heddle_pt_prepare_unmap() allocates tables, and
 *    may fail. It changes no translation. To give up, heddle_pt_trim() the range.
 * 2. heddle_pt_map() or heddle_pt_unmap(), with the same arguments, cannot fail.
 * 3. heddle_pt_flush() makes the card forget what was removed. Only then may the
 *    memory that was mapped there be reused.
 *
 * Several disjoint maps may be prepared before any is made, and any number of
 * changes may share one flush. Addresses and sizes are multiples of 4 KiB, and
 * ranges satisfy heddle_pt_range_valid().
 */
#ifndef HEDDLE_PT_H
#define HEDDLE_PT_H

#include "heddle_port.h"
#include "uapi/heddle_mmu.h"

struct heddle_pt;

/**
 * struct heddle_pt_table - the driver's copy of a table, which it never reads back
 * @vram_offset: where the card's copy lies
 * @used: how many of @slots are not empty, plus one while the table is held
 * @next_retired: links the tables that wait for a flush
 * @slots: each is zero, a page's entry, which has HEDDLE_PTE_VALID, or a table
 */
struct heddle_pt_table {
	__u64 vram_offset;
	unsigned int used;
	struct heddle_pt_table *next_retired;
	union heddle_pt_slot {
		__u64 page;
		struct heddle_pt_table *table;
	} slots[HEDDLE_TABLE_ENTRIES];
};

/**
 * struct heddle_pt_ops - what the tables need from their owner
 * @alloc_table: returns a zeroed structure whose vram_offset names a zeroed page
 *	of VRAM, or NULL
 * @free_table: frees both
 * @write_entry: stores an entry at a VRAM offset, in one access, after all earlier ones
 * @flush: returns once the card holds no older translation
 */
struct heddle_pt_ops {
	struct heddle_pt_table *(*alloc_table)(struct heddle_pt *pt);
	void (*free_table)(struct heddle_pt *pt, struct heddle_pt_table *table);
	void (*write_entry)(struct heddle_pt *pt, __u64 vram_offset, __u64 entry);
	void (*flush)(struct heddle_pt *pt);
};

/**
 * struct heddle_pt - a tree of tables; embed it in its owner
 * @ops: the owner's callbacks
 * @root: the top table, whose vram_offset a queue is given
 * @retired: tables that were unlinked, and that the card may still be walking
 * @stale: a valid entry has changed since the last flush
 */
struct heddle_pt {
	const struct heddle_pt_ops *ops;
	struct heddle_pt_table *root;
	struct heddle_pt_table *retired;
	bool stale;
};

/**
 * struct heddle_pt_run - contiguous memory, and where to map it
 * @va: the device address
 * @address: the VRAM offset, or with HEDDLE_PTE_HOST the bus address
 * @size: its length
 * @flags: HEDDLE_PTE_READ, with any of HEDDLE_PTE_WRITE, _EXEC and _HOST
 */
struct heddle_pt_run {
	__u64 va;
	__u64 address;
	__u64 size;
	__u64 flags;
};

/* Whether a range is whole pages, not empty, and within one mappable part of the space. */
bool heddle_pt_range_valid(__u64 va, __u64 size);

/* These three return 0 or -ENOMEM. */
int heddle_pt_init(struct heddle_pt *pt, const struct heddle_pt_ops *ops);
int heddle_pt_prepare_map(struct heddle_pt *pt, const struct heddle_pt_run *run);
int heddle_pt_prepare_unmap(struct heddle_pt *pt, __u64 va, __u64 size);

/* Replaces whatever lay there, with 2 MiB pages where both addresses allow. */
void heddle_pt_map(struct heddle_pt *pt, const struct heddle_pt_run *run);
void heddle_pt_unmap(struct heddle_pt *pt, __u64 va, __u64 size);
/* Retires the empty tables of a range. */
void heddle_pt_trim(struct heddle_pt *pt, __u64 va, __u64 size);
/*
 * Keeps the last-level table of a 2 MiB slot in being, and gives its VRAM offset. The holder
 * may write the entries at which nothing is mapped itself, and must have cleared and flushed
 * them before any other change to the slot's empty pages. Returns 0 or -ENOMEM.
 */
int heddle_pt_hold(struct heddle_pt *pt, __u64 va, __u64 *vram_offset);
/* Undoes that, and trims the slot. */
void heddle_pt_release(struct heddle_pt *pt, __u64 va);
/* Flushes if that is needed, then frees the retired tables. */
void heddle_pt_flush(struct heddle_pt *pt);
/* Flushes, and frees every table. No queue may use them any more. */
void heddle_pt_fini(struct heddle_pt *pt);

#endif
