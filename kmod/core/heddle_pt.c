// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Preparation grows the tree in place, by the two edits that keep every
 * translation as it is: adding an empty table, and splitting a large page into
 * small ones. The card may therefore walk the tables at any moment.
 */
#include "heddle_pt.h"

#define ROOT_LEVEL	(HEDDLE_TABLE_LEVELS - 1)

static __u64 slot_size(unsigned int level)
{
	return HEDDLE_PAGE_SIZE << (level * HEDDLE_TABLE_BITS);
}

static unsigned int slot_index(__u64 va, unsigned int level)
{
	return (va >> (HEDDLE_PAGE_SHIFT + level * HEDDLE_TABLE_BITS)) % HEDDLE_TABLE_ENTRIES;
}

/* How much of a range lies in the slot where it starts. */
static __u64 size_in_slot(__u64 va, __u64 size, unsigned int level)
{
	__u64 room = slot_size(level) - (va & (slot_size(level) - 1));

	return size < room ? size : room;
}

static bool is_page(union heddle_pt_slot slot)
{
	return slot.page & HEDDLE_PTE_VALID;
}

static bool is_table(union heddle_pt_slot slot)
{
	return slot.page && !is_page(slot);
}

static void store_slot(struct heddle_pt *pt, struct heddle_pt_table *table, unsigned int index,
		       union heddle_pt_slot slot)
{
	__u64 entry = is_table(slot) ? slot.table->vram_offset | HEDDLE_PTE_VALID : slot.page;

	table->used += !!slot.page - !!table->slots[index].page;
	table->slots[index] = slot;
	pt->ops->write_entry(pt, table->vram_offset + index * sizeof(entry), entry);
}

static void retire_tree(struct heddle_pt *pt, struct heddle_pt_table *table)
{
	for (unsigned int i = 0; i < HEDDLE_TABLE_ENTRIES; i++)
		if (is_table(table->slots[i]))
			retire_tree(pt, table->slots[i].table);

	table->next_retired = pt->retired;
	pt->retired = table;
	pt->stale = true;
}

/* Puts a page, or nothing, in place of whatever a slot holds. */
static void replace_slot(struct heddle_pt *pt, struct heddle_pt_table *table, unsigned int index,
			 __u64 page)
{
	union heddle_pt_slot old = table->slots[index];

	if (old.page == page)
		return;

	store_slot(pt, table, index, (union heddle_pt_slot){ .page = page });
	if (is_table(old))
		retire_tree(pt, old.table);
	else if (is_page(old))
		pt->stale = true;
}

/* Makes a slot point to a table that means what the slot meant. */
static int expand_slot(struct heddle_pt *pt, struct heddle_pt_table *table, unsigned int index)
{
	union heddle_pt_slot old = table->slots[index];
	union heddle_pt_slot child = {};

	child.table = pt->ops->alloc_table(pt);
	if (!child.table)
		return -ENOMEM;

	if (is_page(old))
		for (unsigned int i = 0; i < HEDDLE_TABLE_ENTRIES; i++)
			replace_slot(pt, child.table, i, old.page + i * HEDDLE_PAGE_SIZE);

	store_slot(pt, table, index, child);
	return 0;
}

/* The deepest table on the way to @va, going no lower than *@level; updates *@level. */
static struct heddle_pt_table *descend(struct heddle_pt *pt, __u64 va, unsigned int *level)
{
	struct heddle_pt_table *table = pt->root;
	unsigned int at = ROOT_LEVEL;

	while (at > *level && is_table(table->slots[slot_index(va, at)]))
		table = table->slots[slot_index(va, at--)].table;

	*level = at;
	return table;
}

static int grow_to_level(struct heddle_pt *pt, __u64 va, unsigned int level)
{
	for (;;) {
		unsigned int reached = level;
		struct heddle_pt_table *table = descend(pt, va, &reached);

		if (reached == level)
			return 0;
		if (expand_slot(pt, table, slot_index(va, reached)))
			return -ENOMEM;
	}
}

/* Cuts off the part of @rest within one 2 MiB slot, and returns the level of its pages. */
static unsigned int take_piece(struct heddle_pt_run *rest, struct heddle_pt_run *piece)
{
	*piece = *rest;
	piece->size = size_in_slot(rest->va, rest->size, 1);
	rest->va += piece->size;
	rest->address += piece->size;
	rest->size -= piece->size;

	return piece->size == HEDDLE_LARGE_PAGE_SIZE && !(piece->address % HEDDLE_LARGE_PAGE_SIZE);
}

int heddle_pt_prepare_map(struct heddle_pt *pt, const struct heddle_pt_run *run)
{
	struct heddle_pt_run rest = *run, piece;

	while (rest.size) {
		unsigned int level = take_piece(&rest, &piece);

		if (grow_to_level(pt, piece.va, level))
			return -ENOMEM;
	}
	return 0;
}

void heddle_pt_map(struct heddle_pt *pt, const struct heddle_pt_run *run)
{
	struct heddle_pt_run rest = *run, piece;

	while (rest.size) {
		unsigned int level = take_piece(&rest, &piece);
		struct heddle_pt_table *table = descend(pt, piece.va, &level);

		for (__u64 done = 0; done < piece.size; done += slot_size(level))
			replace_slot(pt, table, slot_index(piece.va + done, level),
				     (piece.address + done) | piece.flags | HEDDLE_PTE_VALID);
	}
}

/* Sees to it that no large page straddles @va. */
static int split_at(struct heddle_pt *pt, __u64 va)
{
	unsigned int level = 1;
	struct heddle_pt_table *table = descend(pt, va, &level);
	unsigned int index = slot_index(va, level);

	if (!(va % HEDDLE_LARGE_PAGE_SIZE) || !is_page(table->slots[index]))
		return 0;

	return expand_slot(pt, table, index);
}

int heddle_pt_prepare_unmap(struct heddle_pt *pt, __u64 va, __u64 size)
{
	return split_at(pt, va) ?: split_at(pt, va + size);
}

/* Retires the tables of a range that are empty, having first removed its pages if @unmap. */
static void sweep(struct heddle_pt *pt, struct heddle_pt_table *table, unsigned int level,
		  __u64 va, __u64 size, bool unmap)
{
	for (unsigned int index = slot_index(va, level); size; index++) {
		union heddle_pt_slot slot = table->slots[index];
		__u64 part = size_in_slot(va, size, level);

		if (level && is_table(slot))
			sweep(pt, slot.table, level - 1, va, part, unmap);
		if (is_table(slot) ? !slot.table->used : unmap)
			replace_slot(pt, table, index, 0);

		va += part;
		size -= part;
	}
}

void heddle_pt_unmap(struct heddle_pt *pt, __u64 va, __u64 size)
{
	sweep(pt, pt->root, ROOT_LEVEL, va, size, true);
}

void heddle_pt_trim(struct heddle_pt *pt, __u64 va, __u64 size)
{
	sweep(pt, pt->root, ROOT_LEVEL, va, size, false);
}

int heddle_pt_hold(struct heddle_pt *pt, __u64 va, __u64 *vram_offset)
{
	struct heddle_pt_table *table;
	unsigned int level = 0;

	if (grow_to_level(pt, va, 0)) {
		heddle_pt_trim(pt, va, HEDDLE_PAGE_SIZE);
		return -ENOMEM;
	}

	table = descend(pt, va, &level);
	table->used++;
	*vram_offset = table->vram_offset;
	return 0;
}

void heddle_pt_release(struct heddle_pt *pt, __u64 va)
{
	unsigned int level = 0;

	descend(pt, va, &level)->used--;
	heddle_pt_trim(pt, va, HEDDLE_PAGE_SIZE);
}

void heddle_pt_flush(struct heddle_pt *pt)
{
	if (!pt->stale)
		return;

	pt->ops->flush(pt);
	pt->stale = false;

	while (pt->retired) {
		struct heddle_pt_table *table = pt->retired;

		pt->retired = table->next_retired;
		pt->ops->free_table(pt, table);
	}
}

static bool range_within(__u64 va, __u64 size, __u64 start, __u64 end)
{
	return va >= start && va < end && size <= end - va;
}

bool heddle_pt_range_valid(__u64 va, __u64 size)
{
	if (!size || (va | size) % HEDDLE_PAGE_SIZE)
		return false;

	return range_within(va, size, HEDDLE_VA_SHARED_START, HEDDLE_VA_SHARED_END) ||
	       range_within(va, size, HEDDLE_VA_DEVICE_START, HEDDLE_VA_DEVICE_END);
}

int heddle_pt_init(struct heddle_pt *pt, const struct heddle_pt_ops *ops)
{
	*pt = (struct heddle_pt){ .ops = ops };
	pt->root = ops->alloc_table(pt);
	return pt->root ? 0 : -ENOMEM;
}

void heddle_pt_fini(struct heddle_pt *pt)
{
	retire_tree(pt, pt->root);
	pt->root = NULL;
	heddle_pt_flush(pt);
}
