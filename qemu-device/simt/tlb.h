/* SPDX-License-Identifier: MIT */
/*
 * The spans that a slice has found so far. A buffer in VRAM is mostly one span, which each access
 * remembers by itself. Host memory comes in runs of 2 MiB at most, or in scattered pages, and lanes
 * that roam over those look here for each address.
 *
 * Runs that continue one another in host memory are joined, so they become one span again.
 */
#ifndef HEDDLE_SIMT_TLB_H
#define HEDDLE_SIMT_TLB_H

#include "qemu-device/simt/simt.h"
#include "uapi/heddle_mmu.h"

#define SIMT_TLB_RUNS  512
#define SIMT_TLB_PAGES 4096

struct simt_tlb_entry {
    struct simt_span span;
    uint64_t epoch;
};

/* It starts as zeroed memory, and serves one slice at a time. */
struct simt_tlb {
    /* Entries of earlier epochs are void. */
    uint64_t epoch;
    /* By whether it is for writing, and by the number of the large page or page. */
    struct simt_tlb_entry runs[2][SIMT_TLB_RUNS];
    struct simt_tlb_entry pages[2][SIMT_TLB_PAGES];
};

static inline void simt_tlb_flush(struct simt_tlb *tlb)
{
    tlb->epoch++;
}

static inline bool simt_tlb_serves(const struct simt_tlb *tlb, const struct simt_tlb_entry *entry,
                                   uint64_t address)
{
    return address - entry->span.start < entry->span.size && entry->epoch == tlb->epoch;
}

/* NULL on a miss. */
static inline const struct simt_span *simt_tlb_find(const struct simt_tlb *tlb, uint64_t address,
                                                    bool write)
{
    const struct simt_tlb_entry *run =
        &tlb->runs[write][address / HEDDLE_LARGE_PAGE_SIZE % SIMT_TLB_RUNS];
    const struct simt_tlb_entry *page =
        &tlb->pages[write][address / HEDDLE_PAGE_SIZE % SIMT_TLB_PAGES];

    if (simt_tlb_serves(tlb, run, address))
        return &run->span;
    return simt_tlb_serves(tlb, page, address) ? &page->span : NULL;
}

/* Takes the span around an address, and returns it with any neighbours that it was joined to. */
struct simt_span simt_tlb_add(struct simt_tlb *tlb, uint64_t address, bool write,
                              struct simt_span span);

#endif
