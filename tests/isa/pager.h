/* SPDX-License-Identifier: MIT */
/*
 * Plays a driver that repairs faults and keeps taking pages away. It also moves all of memory
 * between slices, so a pointer that a unit has kept kills the test.
 */
#ifndef TESTS_ISA_PAGER_H
#define TESTS_ISA_PAGER_H

#include "tests/isa/engines.h"

#define PAGE_COUNT (MEMORY_SIZE / HEDDLE_PAGE_SIZE)

enum paging {
    NO_PAGING,
    /* Pages start missing, and stay once they have come. */
    PAGING_ON_DEMAND,
    /* Before each slice, some go missing and some become read-only, by random_bits(). */
    PAGING_AT_RANDOM,
    /* There is never more than the page of the last fault. */
    PAGING_ONE_PAGE,
};

enum page_right {
    NO_RIGHT,
    MAY_READ,
    MAY_WRITE,
};

/* How run_on() treats memory. */
extern enum paging paging;

/* Of the last run: how many were repaired, and the most that they asked of each page. */
extern struct page_faults {
    uint64_t count;
    uint8_t wanted[PAGE_COUNT];
} page_faults;

/* For run_on(). The first and the last copy between `memory` and the pager's own. */
void pager_begin(void);
/* Runs a slice, and repairs or refuses its fault. The status is then HEDDLE_STATUS_PENDING. */
struct simt_slice pager_run(struct simt_unit *unit, const atomic_bool *yield);
void pager_end(void);

#endif
