// SPDX-License-Identifier: MIT
#include "tests/isa/pager.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Mappings of the same bytes, of which one at a time can be used. */
#define PLACES 5
/* Moves are slow, so after this many in a run they become rare. */
#define EAGER_MOVES 150

enum paging paging;
struct page_faults page_faults;

static uint8_t *places[PLACES];
static unsigned place;
static uint8_t rights[PAGE_COUNT];
/* The page that has just been repaired. */
static uint64_t promised;

static enum heddle_status translate(void *opaque, uint64_t address, bool write,
                                    struct simt_span *span)
{
    uint64_t first = (address - MEMORY_ADDRESS) / HEDDLE_PAGE_SIZE, end = first + 1;
    enum page_right needed = write ? MAY_WRITE : MAY_READ;

    (void)opaque;
    if (first >= PAGE_COUNT || rights[first] < needed)
        return write ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_READ_FAULT;
    while (!scatter_pages && first && rights[first - 1] >= needed)
        first--;
    while (!scatter_pages && end < PAGE_COUNT && rights[end] >= needed)
        end++;
    *span = (struct simt_span){MEMORY_ADDRESS + first * HEDDLE_PAGE_SIZE,
                               (end - first) * HEDDLE_PAGE_SIZE,
                               places[place] + (first ^ scatter_pages) * HEDDLE_PAGE_SIZE};
    return HEDDLE_STATUS_OK;
}

static void move_memory(void)
{
    int failed = mprotect(places[place], MEMORY_SIZE, PROT_NONE);

    place = (place + 1) % PLACES;
    if (failed || mprotect(places[place], MEMORY_SIZE, PROT_READ | PROT_WRITE))
        ck_abort_msg("cannot move memory");
}

static void map_places(void)
{
    int file = memfd_create("pages", 0);

    ck_assert_int_eq(ftruncate(file, MEMORY_SIZE), 0);
    for (unsigned i = 0; i < PLACES; i++) {
        places[i] = mmap(NULL, MEMORY_SIZE, PROT_NONE, MAP_SHARED, file, 0);
        ck_assert_ptr_ne(places[i], MAP_FAILED);
    }
    close(file);
    move_memory();
}

void pager_begin(void)
{
    if (!places[0])
        map_places();
    memcpy(places[place], memory.bytes, MEMORY_SIZE);
    memset(rights, NO_RIGHT, sizeof(rights));
    page_faults = (struct page_faults){0};
    promised = PAGE_COUNT;
}

void pager_end(void)
{
    memcpy(memory.bytes, places[place], MEMORY_SIZE);
}

static void take_pages(void)
{
    for (uint64_t page = 0; page < PAGE_COUNT && paging != PAGING_ON_DEMAND; page++) {
        if (page != promised)
            rights[page] =
                paging == PAGING_ONE_PAGE ? NO_RIGHT : min_u64(random_below(6), MAY_WRITE);
    }
    promised = PAGE_COUNT;
}

static void repair(uint64_t page, enum page_right wanted)
{
    if (rights[page] >= wanted)
        ck_abort_msg("page %#lx had a fault, though it was there", page);
    rights[page] = wanted;
    promised = page;
    page_faults.count++;
    if (page_faults.wanted[page] < wanted)
        page_faults.wanted[page] = wanted;
}

struct simt_slice pager_run(struct simt_unit *unit, const atomic_bool *yield)
{
    take_pages();
    if (page_faults.count < EAGER_MOVES || !random_below(32))
        move_memory();

    struct simt_memory paged = {NULL, translate, places[place], MEMORY_SIZE, true, test_memory.tlb};
    struct simt_slice slice = simt_unit_run(unit, &paged, yield);
    uint64_t page = (slice.fault.address - MEMORY_ADDRESS) / HEDDLE_PAGE_SIZE;

    if (!slice.is_replayable)
        return slice;
    if (page < PAGE_COUNT)
        repair(page, slice.status == HEDDLE_STATUS_WRITE_FAULT ? MAY_WRITE : MAY_READ);
    else
        ck_assert(simt_unit_refuse(unit, &slice.fault));
    slice.status = HEDDLE_STATUS_PENDING;
    return slice;
}
