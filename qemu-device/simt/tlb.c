// SPDX-License-Identifier: MIT
#include "qemu-device/simt/tlb.h"

/* The known span with an address, if that continues another in host memory. */
static const struct simt_span *find_neighbour(const struct simt_tlb *tlb, uint64_t address,
                                              bool write, struct simt_span span)
{
    const struct simt_span *found = simt_tlb_find(tlb, address, write);

    return found && (uintptr_t)found->host - found->start == (uintptr_t)span.host - span.start
               ? found
               : NULL;
}

static void set_run(struct simt_tlb *tlb, uint64_t address, bool write, struct simt_span span)
{
    tlb->runs[write][address / HEDDLE_LARGE_PAGE_SIZE % SIMT_TLB_RUNS] =
        (struct simt_tlb_entry){span, tlb->epoch};
}

struct simt_span simt_tlb_add(struct simt_tlb *tlb, uint64_t address, bool write,
                              struct simt_span span)
{
    const struct simt_span *before = find_neighbour(tlb, span.start - 1, write, span);
    const struct simt_span *after = find_neighbour(tlb, span.start + span.size, write, span);

    if (after)
        span.size = after->start + after->size - span.start;
    if (before)
        span =
            (struct simt_span){before->start, span.start + span.size - before->start, before->host};
    if (span.size < HEDDLE_LARGE_PAGE_SIZE) {
        tlb->pages[write][address / HEDDLE_PAGE_SIZE % SIMT_TLB_PAGES] =
            (struct simt_tlb_entry){span, tlb->epoch};
        return span;
    }
    /* The entries of what it was joined to, so that any address leads to the whole. */
    for (uint64_t i = 0;
         (before || after) && i < SIMT_TLB_RUNS && i * HEDDLE_LARGE_PAGE_SIZE < span.size; i++)
        set_run(tlb, span.start + i * HEDDLE_LARGE_PAGE_SIZE, write, span);
    set_run(tlb, span.start + span.size - 1, write, span);
    set_run(tlb, address, write, span);
    return span;
}
