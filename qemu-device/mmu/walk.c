// SPDX-License-Identifier: MIT
/*
 * Each level of tables takes nine bits of the address, and the last but one may end the walk with
 * a page of 2 MiB:
 *
 *     47       39 38       30 29       21 20       12 11          0
 *     | root     | second    | third     | last      | in the page |
 *
 * The page is then widened to its neighbours in the same table that continue it, in memory and in
 * rights, so that one translation serves a whole run of pages.
 */
#include "qemu-device/mmu/walk.h"

/* One last-level table, and the entry in it that the walk ended at. */
struct leaf {
    const uint64_t *table;
    unsigned index;
    uint64_t entry;
    uint64_t page_size;
};

/* An entry is read once, so what was checked is what is used. */
static uint64_t load_entry(const uint64_t *table, unsigned index)
{
    return __atomic_load_n(&table[index], __ATOMIC_ACQUIRE);
}

static bool is_canonical(uint64_t address)
{
    uint64_t top = address >> (HEDDLE_VA_BITS - 1);

    return top == 0 || top == UINT64_MAX >> (HEDDLE_VA_BITS - 1);
}

/* NULL if a valid entry is well formed. */
static const char *flaw_of(const struct vram *vram, uint64_t entry, unsigned level,
                           uint64_t page_size)
{
    uint64_t target = entry & HEDDLE_PTE_ADDRESS;

    if (entry & HEDDLE_PTE_RESERVED)
        return "bits 5 to 11 must be zero";
    if (entry & HEDDLE_PTE_RIGHTS) {
        if (page_size > HEDDLE_LARGE_PAGE_SIZE)
            return "it has rights (bits 1 to 3), but only levels 0 and 1 have pages";
        if (target % page_size)
            return "its rights (bits 1 to 3) make it a page, which must be aligned to 2 MiB";
    } else if (level == 0) {
        return "a page needs at least one of the rights (bits 1 to 3)";
    } else if (entry & HEDDLE_PTE_HOST) {
        return "it names a table and has HOST (bit 4), but tables must be in VRAM";
    }
    /* VRAM is a whole number of large pages, so an aligned page that starts in it ends in it. */
    if (!(entry & HEDDLE_PTE_HOST) && target >= vram->size)
        return "without HOST (bit 4), its address must be an offset below VRAM_SIZE";
    return NULL;
}

static bool find_leaf(const struct heddle_model_host *host, const struct vram *vram, uint64_t root,
                      uint64_t address, struct leaf *leaf)
{
    uint64_t table = root;

    if (root % HEDDLE_PAGE_SIZE || root >= vram->size) {
        host_complain(host,
                      "an address space has the root 0x%" PRIx64
                      ", which must be the offset of a page of VRAM",
                      root);
        return false;
    }
    for (unsigned level = HEDDLE_TABLE_LEVELS; level--;) {
        unsigned shift = HEDDLE_PAGE_SHIFT + level * HEDDLE_TABLE_BITS;

        leaf->table = (const uint64_t *)(vram->memory + table);
        leaf->index = (address >> shift) % HEDDLE_TABLE_ENTRIES;
        leaf->entry = load_entry(leaf->table, leaf->index);
        leaf->page_size = UINT64_C(1) << shift;
        if (!(leaf->entry & HEDDLE_PTE_VALID))
            return false;

        const char *flaw = flaw_of(vram, leaf->entry, level, leaf->page_size);
        if (flaw) {
            host_complain(host,
                          "the level %u page-table entry for address 0x%" PRIx64
                          ", at VRAM offset 0x%" PRIx64 ", is 0x%" PRIx64 ": %s",
                          level, address, table + leaf->index * sizeof(leaf->entry), leaf->entry,
                          flaw);
            return false;
        }
        if (leaf->entry & HEDDLE_PTE_RIGHTS)
            return true;
        table = leaf->entry & HEDDLE_PTE_ADDRESS;
    }
    return false;
}

static void join_neighbours(const struct leaf *leaf, uint64_t last_target,
                            struct address_range wanted, struct extent *extent)
{
    const uint64_t step = leaf->page_size;

    for (unsigned i = leaf->index + 1; i < HEDDLE_TABLE_ENTRIES; i++) {
        uint64_t end = extent->target + (extent->size - 1);

        if (extent->start + extent->size > wanted.last || end >= last_target ||
            load_entry(leaf->table, i) != ((end + 1) | extent->flags))
            break;
        extent->size += step;
    }
    for (unsigned i = leaf->index; i--;) {
        if (extent->start <= wanted.first || extent->target == 0 ||
            load_entry(leaf->table, i) != ((extent->target - step) | extent->flags))
            break;
        extent->start -= step;
        extent->target -= step;
        extent->size += step;
    }
}

bool walk_tables(const struct heddle_model_host *host, const struct vram *vram, uint64_t root,
                 uint64_t address, struct address_range wanted, struct extent *extent)
{
    struct leaf leaf;

    if (!is_canonical(address) || !find_leaf(host, vram, root, address, &leaf))
        return false;

    *extent = (struct extent){
        .start = address & ~(leaf.page_size - 1),
        .size = leaf.page_size,
        .target = leaf.entry & HEDDLE_PTE_ADDRESS,
        .flags = leaf.entry & ~HEDDLE_PTE_ADDRESS,
    };
    uint64_t last_target = extent->flags & HEDDLE_PTE_HOST ? UINT64_MAX : vram->size - 1;
    join_neighbours(&leaf, last_target, wanted, extent);
    /* Atomics and the compute units' spans cannot write without reading. */
    if (extent->flags & HEDDLE_PTE_WRITE)
        extent->flags |= HEDDLE_PTE_READ;
    return true;
}
